# Two operators, each a cluster of its own, and a query node. They need the Secret "tributary", which docs/install.md makes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - services.yaml
  - operator.yaml
  - query.yaml
# Both sets of pods get all that is in node.yaml.
patches:
  - path: node.yaml
    target:
      kind: StatefulSet
images:
  - name: tributary
    # Where you have pushed the image. No registry publishes it.
    newName: registry.invalid/tributary
    newTag: 1.0.0
