apiVersion: example.com/v1
kind: Lookalike
metadata: {name: other}
spec:
  components:
  - source:
      helm: {repo: "https://charts.example.com", chart: foreign, version: 1.0.0}
---
apiVersion: platformbundle.io/v1alpha1
kind: PlatformBundle
metadata: {name: platform}
spec:
  phases:
  - name: charts
    components:
    - name: flow
      values: {image: {tag: 1.0.0}, git: {url: "https://git.example.com/value.git", tag: v1.0.0}}
      source:
        helm: {repo: &charts "https://charts.example.com", chart: flow, version: 1.0.0}
    - source:
        secretRef: {namespace: platform, name: login}
        helm:
          version: 'v1.0.0' # a comment
          # another
          chart: block

          repo: https://charts.example.com/stable/
      name: block
    - {name: ranged, source: {helm: {chart: ranged, repo: *charts, version: ">=1.0.0 <2.0.0"}}}
    - name: summed
      source:
        helm:
          repo: *charts
          chart: summed
          version: 1.0.0
          digest: sha256:abababababababababababababababababababababababababababababababab
    - name: pushed
      source:
        helm: {repo: "oci://registry.example.com/charts/", chart: pushed, version: 1.0.0}
    - name: sealed
      source:
        helm:
          repo: oci://registry.example.com:5000/charts
          chart: sealed
          version: 1.0.0
          digest: sha256:abababababababababababababababababababababababababababababababab
  - name: manifests
    components:
    - name: oci-tag
      source:
        oci: {tag: v1.0.0, url: "oci://registry.example.com/manifests/tagged"}
    - name: oci-range
      source:
        oci:
          url: oci://registry.example.com/manifests/ranged
          semver: 1.x
    - name: oci-latest
      source:
        oci: {url: "oci://registry.example.com/manifests/latest"}
    - name: git-tag
      source:
        path: deploy
        git:
          url: https://git.example.com/tagged.git
          tag: v1.0
    - name: git-range
      source:
        git: {url: "git@git.example.com:team/ranged.git", semver: ~1.0.0}
    - name: git-branch
      source:
        git: {url: "https://git.example.com/branch.git", branch: main}
    - name: inline
      source:
        inline: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
---
# An empty document.
---
apiVersion: platformbundle.io/v1alpha1
kind: PlatformFleet
metadata: {name: fleet}
spec:
  clusters: {namespace: clusters}
  bundle:
    phases:
    - name: main
      components:
      - name: fleet
        source:
          helm: {repo: "https://charts.example.com", chart: fleet, version: 1.0.x}
