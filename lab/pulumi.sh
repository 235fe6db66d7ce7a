# Builds Pulumi's programs into $LAB/bin, from Go modules. Source this after common.sh.
lock tools
mkdir -p "$LAB/bin"
cd "$here/pulumi"

need_go() { has go || { conda_prefix "$LAB/go" go-nocgo; PATH=$LAB/go/bin:$PATH; }; }

# build NAME PACKAGE DESCRIPTION SOURCE...
build() {
  local target=$LAB/bin/$1 package=$2 inputs cli module
  inputs=$(digest go.mod go.sum "${@:4}")
  is_current "$target.stamp" "$inputs" && return
  need_go
  say "building $3"
  cli=$(go list -m -f '{{.Version}}' github.com/pulumi/pulumi/pkg/v3)
  go build -tags osusergo,grpcnotrace -o "$target.tmp" -ldflags "-s -w
    -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$cli
    -X github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version.Version=v4.24.1" "$package" 2>&1 |
    sed '/^go: downloading/d'
  if [[ $package == ./kubernetes-provider ]]; then
    module=$(go list -m -f '{{.Dir}}' github.com/pulumi/pulumi-kubernetes/provider/v4)
    install -m 644 "$module/cmd/pulumi-resource-kubernetes/schema.json" "$target.schema.json"
  fi
  mv "$target.tmp" "$target"
  stamp "$target.stamp" "$inputs"
}

# copy_from_sdk PATH: a script in Pulumi's SDK module, as Pulumi's release has it beside the CLI.
copy_from_sdk() {
  local target=$LAB/bin/${1##*/} inputs
  inputs=$(digest go.mod go.sum)
  is_current "$target.stamp" "$inputs" && return
  need_go
  go mod download github.com/pulumi/pulumi/sdk/v3
  install -m 755 "$(go list -m -f '{{.Dir}}' github.com/pulumi/pulumi/sdk/v3)/$1" "$target"
  stamp "$target.stamp" "$inputs"
}
