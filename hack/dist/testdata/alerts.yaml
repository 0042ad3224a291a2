rule_files: [../../../charts/platformbundle-operator/files/alerts.yaml]
tests:
- name: a healthy operator, and bundles that wait for a person on purpose
  interval: 1m
  input_series:
  - {series: 'leader_election_master_status{name="platformbundle-operator",pod="a"}', values: 1x90}
  - {series: 'leader_election_master_status{name="platformbundle-operator",pod="b"}', values: 0x90}
  - {series: 'platformbundle_condition{bundle="fine",condition="Ready"}', values: 1x90}
  - {series: 'platformbundle_condition{bundle="fine",condition="Stalled"}', values: 0x90}
  - {series: 'platformbundle_condition{bundle="fine",condition="Drifted"}', values: 0x90}
  - {series: 'platformbundle_condition{bundle="held",condition="Ready"}', values: 0x90}
  - {series: 'platformbundle_reason{bundle="held",reason="AwaitingApproval"}', values: 1x90}
  - {series: 'platformbundle_certificate_renewal_timestamp_seconds{bundle="fine",certificate="hooks"}', values: 86400x90}
  - {series: 'platformbundle_authority_expiry_timestamp_seconds{bundle="fine"}', values: 31536000x90}
  - {series: 'platformbundle_api_requests_total{verb="update",code="200"}', values: 0+30x90}
  - {series: 'platformbundle_api_requests_total{verb="apply",code="500"}', values: 0+1x90}
  promql_expr_test:
  - {expr: ALERTS, eval_time: 80m, exp_samples: []}
- name: everything is wrong
  interval: 1m
  input_series:
  - {series: 'leader_election_master_status{name="platformbundle-operator"}', values: 0x90}
  - {series: 'platformbundle_condition{bundle="stalled",condition="Ready"}', values: 0x90}
  - {series: 'platformbundle_condition{bundle="stalled",condition="Stalled"}', values: 1x90}
  - {series: 'platformbundle_condition{bundle="slow",condition="Ready"}', values: 0x90}
  - {series: 'platformbundle_condition{bundle="slow",condition="Stalled"}', values: 0x90}
  - {series: 'platformbundle_condition{bundle="edited",condition="Drifted"}', values: 1x90}
  - {series: 'platformbundle_certificate_renewal_timestamp_seconds{bundle="old",certificate="hooks"}', values: 60x90}
  - {series: 'platformbundle_authority_expiry_timestamp_seconds{bundle="old"}', values: 86400x90}
  - {series: 'platformbundle_api_requests_total{verb="read",code="error"}', values: 0+30x90}
  promql_expr_test:
  - expr: count by (alertname, bundle) (ALERTS{alertstate="firing"})
    eval_time: 80m
    exp_samples:
    - {labels: '{alertname="PlatformBundleOperatorNotLeading"}', value: 1}
    - {labels: '{alertname="PlatformBundleStalled",bundle="stalled"}', value: 1}
    - {labels: '{alertname="PlatformBundleNotReady",bundle="slow"}', value: 1}
    - {labels: '{alertname="PlatformBundleDrifted",bundle="edited"}', value: 1}
    - {labels: '{alertname="PlatformBundleCertificateNotRenewed",bundle="old"}', value: 1}
    - {labels: '{alertname="PlatformBundleAuthorityExpiring",bundle="old"}', value: 1}
    - {labels: '{alertname="PlatformBundleAPIErrors"}', value: 1}
- name: fleets
  interval: 1m
  input_series:
  - {series: 'leader_election_master_status{name="platformbundle-operator"}', values: 1x1500}
  - {series: 'platformbundle_fleet_condition{fleet="fine",condition="Stalled"}', values: 0x1500}
  - {series: 'platformbundle_fleet_members{fleet="fine",stage="a",state="Ready"}', values: 9x1500}
  - {series: 'platformbundle_fleet_members{fleet="fine",stage="a",state="Failed"}', values: 0x1500}
  - {series: 'platformbundle_fleet_members{fleet="fine",stage="a",state="Unreachable"}', values: 0x70 1x10 0x1420}
  - {series: 'platformbundle_fleet_condition{fleet="halted",condition="Stalled"}', values: 1x90}
  - {series: 'platformbundle_fleet_members{fleet="halted",stage="a",state="Failed"}', values: 1x90}
  - {series: 'platformbundle_fleet_condition{fleet="tolerant",condition="Stalled"}', values: 0x90}
  - {series: 'platformbundle_fleet_members{fleet="tolerant",stage="a",state="Failed"}', values: 2x90}
  - {series: 'platformbundle_fleet_members{fleet="tolerant",stage="b",state="Unreachable"}', values: 1x90}
  - {series: 'platformbundle_fleet_reason{fleet="held",reason="AwaitingApproval"}', values: 1x1500}
  - {series: 'platformbundle_fleet_authority_expiry_timestamp_seconds{fleet="fine"}', values: 9000000x1500}
  - {series: 'platformbundle_fleet_authority_expiry_timestamp_seconds{fleet="old"}', values: 86400x90}
  promql_expr_test:
  - expr: count by (alertname, fleet, stage) (ALERTS{alertstate="firing"})
    eval_time: 80m
    exp_samples:
    - {labels: '{alertname="PlatformFleetStalled",fleet="halted"}', value: 1}
    - {labels: '{alertname="PlatformFleetAuthorityExpiring",fleet="old"}', value: 1}
    - {labels: '{alertname="PlatformFleetMembersFailed",fleet="tolerant",stage="a"}', value: 1}
    - {labels: '{alertname="PlatformFleetMembersUnreachable",fleet="tolerant",stage="b"}', value: 1}
  - expr: count by (alertname, fleet) (ALERTS{alertstate="firing"})
    eval_time: 25h
    exp_samples:
    - {labels: '{alertname="PlatformFleetAwaitingApproval",fleet="held"}', value: 1}
