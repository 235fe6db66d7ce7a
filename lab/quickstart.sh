# What `start`, `stop` and `tutorial` share: which cluster, which pulumi, and a stack that leaves the user's Pulumi login alone.

context=""
case "$#:${1:-}" in
  0:) ;;
  1:--context=?*) context=${1#*=} ;;
  2:--context) context=$2; [[ -n $context ]] || usage ;;
  *) usage ;;
esac

if [[ -n $context ]]; then
  state=$LAB/quickstart/$(printf %s "$context" | tr -c 'A-Za-z0-9.-' _)-$(printf %s "$context" | cksum | cut -d' ' -f1)
else
  need_root
  # The stack describes the local cluster, so it is kept where it goes with it.
  state=$LAB/run/quickstart
fi

download_pulumi() {
  local version=3.246.0 system arch folder=$LAB/pulumi-release
  system=$(uname -s | tr '[:upper:]' '[:lower:]')
  arch=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
  say "downloading Pulumi $version"
  rm -rf "$folder.tmp"
  unpack "${LAB_PULUMI_RELEASES:-https://get.pulumi.com/releases/sdk}/pulumi-v$version-$system-$arch.tar.gz" \
    "$folder.tmp" --strip-components 1 && mv "$folder.tmp" "$folder"
}

find_pulumi() {
  has pulumi && return
  # Once the lab has built its own, there is no need to try the download again.
  if [[ -d $LAB/pulumi-release ]] || { [[ ! -e $LAB/bin/pulumi ]] && download_pulumi; }; then
    PATH=$LAB/pulumi-release:$PATH
  else
    say "using Pulumi built from source"
    "$here/tools"
    PATH=$LAB/bin:$PATH
    export PULUMI_IGNORE_AMBIENT_PLUGINS=false PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true
  fi
}

# make_volume NAMESPACE CLAIM: the lab has no storage class, so a claim needs a volume made for it.
make_volume() {
  local name=$1-$2
  local folder=$LAB/run/volumes/$name
  # A volume whose claim was deleted binds to no other. A storage class would have deleted it with its files.
  if [[ $(kubectl get persistentvolume "$name" --ignore-not-found -o 'jsonpath={.status.phase}') == Released ]]; then
    kubectl delete persistentvolume "$name" >/dev/null
    rm -rf "$folder"
  fi
  install -d -m 777 "$folder"
  kubectl apply -f - >/dev/null <<YAML
apiVersion: v1
kind: PersistentVolume
metadata: {name: $name, labels: {namespace: $1}}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  hostPath: {path: "$folder"}
  claimRef: {namespace: $1, name: $2}
YAML
}

# Examples import "pulumi-flink" by name. Linking the parts, not the checkout, keeps node_modules free of a cycle.
build_package() {
  local package=$checkout/node_modules/pulumi-flink
  npm_dependencies
  say "compiling pulumi-flink"
  (cd "$checkout" && npm run -s build)
  [[ ! -L $package ]] || rm "$package"
  mkdir -p "$package"
  ln -sfn ../../package.json ../../dist "$package/"
}

open_stack() {
  export PULUMI_HOME=$LAB/pulumi-home PULUMI_BACKEND_URL=file://$state PULUMI_CONFIG_PASSPHRASE=lab
  export PULUMI_SKIP_UPDATE_CHECK=true
  mkdir -p "$state"
  # Made from a stand-in project, so that the stack's settings file stays out of the checkout.
  grep -E '^(name|runtime):' "$checkout/Pulumi.yaml" >"$state/Pulumi.yaml"
  pulumi --cwd "$state" stack select --create quickstart >/dev/null
}

on_stack() { pulumi --cwd "$checkout" "$@" --stack quickstart --config-file "$state/Pulumi.quickstart.yaml"; }
stack_output() { pulumi --cwd "$state" stack output "$1" --stack quickstart; }
