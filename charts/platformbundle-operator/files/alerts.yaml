groups:
- name: platformbundle
  rules:
  - alert: PlatformBundleOperatorNotLeading
    expr: absent(leader_election_master_status{name="platformbundle-operator"} == 1)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No replica of the PlatformBundle operator leads
      description: Nothing is rolled out, repaired or renewed. Look at the operator's pods and their logs.
  - alert: PlatformBundleStalled
    expr: max by (bundle) (platformbundle_condition{condition="Stalled"}) == 1
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: A bundle needs a person to act
      description: Run kubectl describe pb/{{ $labels.bundle }} for the cause and the remedy.
  - alert: PlatformBundleNotReady
    expr: |
      max by (bundle) (platformbundle_condition{condition="Ready"}) == 0
      unless on (bundle) platformbundle_condition{condition="Stalled"} == 1
      unless on (bundle) platformbundle_reason{reason=~"Suspended|AwaitingApproval"}
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: A bundle has not been ready for 30 minutes
      description: Run kubectl describe pb/{{ $labels.bundle }} to see what it waits for.
  - alert: PlatformBundleDrifted
    expr: max by (bundle) (platformbundle_condition{condition="Drifted"}) == 1
    for: 1h
    labels: {severity: info}
    annotations:
      summary: Objects differ from their bundle and are not being put back
      description: The Drifted condition of pb/{{ $labels.bundle }} names them.
  # Lifetimes range from minutes to years, so what counts is a renewal that is overdue, not the time that is left.
  - alert: PlatformBundleCertificateNotRenewed
    expr: max by (bundle, certificate) (platformbundle_certificate_renewal_timestamp_seconds) < time()
    for: 15m
    labels: {severity: critical}
    annotations:
      summary: A certificate is overdue for renewal
      description: The certificate {{ $labels.certificate }} of pb/{{ $labels.bundle }} will expire. See the bundle's status.
  # A root that rotates by itself is replaced long before this, unless it was asked to be short-lived.
  - alert: PlatformBundleAuthorityExpiring
    expr: max by (bundle) (platformbundle_authority_expiry_timestamp_seconds) - time() < 14 * 86400
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: A bundle's CA expires within 14 days
      description: Replace or rotate the CA of pb/{{ $labels.bundle }}. Its certificates expire with it.
  - alert: PlatformBundleAPIErrors
    expr: |
      sum(rate(platformbundle_api_requests_total{code=~"5..|429|error"}[5m]))
      / sum(rate(platformbundle_api_requests_total[5m])) > 0.25
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Over a quarter of the operator's requests fail
      description: The API server, or a webhook that it calls, is failing. The bundles' status says which requests.
- name: platformfleet
  rules:
  - alert: PlatformFleetStalled
    expr: max by (fleet) (platformbundle_fleet_condition{condition="Stalled"}) == 1
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: A fleet needs a person to act
      description: Run kubectl bundle status fleet/{{ $labels.fleet }} for the cause and the remedy.
  # A stage's budgets let a rollout go on, so these two fire also where the fleet is not held up.
  - alert: PlatformFleetMembersFailed
    expr: |
      max by (fleet, stage) (platformbundle_fleet_members{state="Failed"}) > 0
      unless on (fleet) platformbundle_fleet_condition{condition="Stalled"} == 1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Members of a fleet have failed
      description: Run kubectl bundle status fleet/{{ $labels.fleet }} for those of the stage {{ $labels.stage }}.
  - alert: PlatformFleetMembersUnreachable
    expr: max by (fleet, stage) (platformbundle_fleet_members{state="Unreachable"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The hub cannot reach members of a fleet
      description: They keep their add-ons, and get no new revision. Run kubectl bundle status fleet/{{ $labels.fleet }}.
  - alert: PlatformFleetAuthorityExpiring
    expr: max by (fleet) (platformbundle_fleet_authority_expiry_timestamp_seconds) - time() < 14 * 86400
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: A fleet's CA expires within 14 days
      description: Replace or rotate the CA of fleet/{{ $labels.fleet }}. The certificates of all members expire with it.
  - alert: PlatformFleetAwaitingApproval
    expr: max by (fleet) (platformbundle_fleet_reason{reason="AwaitingApproval"}) == 1
    for: 24h
    labels: {severity: info}
    annotations:
      summary: A fleet has awaited approval for a day
      description: Run kubectl bundle status fleet/{{ $labels.fleet }} to see what is held.
