# Starts the parts of the cluster, in $LAB_RUN. Sourced by `cluster`.

NODE_IP=10.250.0.1
POD_CIDR=10.244.0.0/16
SERVICE_CIDR=10.96.0.0/16

# What differs between the two versions of Kubernetes.
if [[ $K8S_VERSION == 1.20 ]]; then
  K8S_BIN=$LAB/k8s-1.20/bin
  apiserver_flags=()
  kubelet_flags=(--container-runtime remote --container-runtime-endpoint "unix://$CRI_SOCKET")
  kubelet_settings=""
else
  K8S_BIN=$LAB/k8s/bin
  # WatchList needs a newer etcd than Debian's; left on, it silently breaks Flink's pod watch.
  apiserver_flags=(--feature-gates WatchList=false)
  kubelet_flags=()
  kubelet_settings="containerRuntimeEndpoint: unix://$CRI_SOCKET
podLogsDir: $NODE_RUN/pod-logs
featureGates: {KubeletInUserNamespace: true}"
fi

in_node() { nsenter --net="/run/netns/$NETNS" "$@"; }

spawn() {
  local name=$1; shift
  setsid "$@" </dev/null >"$LAB_RUN/log/$name.log" 2>&1 9>&- &
  echo $! >"$LAB_RUN/pid/$name"
}

spawn_in_node() { spawn "$1" nsenter --net="/run/netns/$NETNS" "${@:2}"; }

await() {
  local what=$1; shift
  for _ in $(seq 300); do "$@" >/dev/null 2>&1 && return; sleep 0.3; done
  die "$what did not come up; see $LAB_RUN/log"
}

make_network() {
  [[ -d /proc/sys/net/bridge ]] || modprobe br_netfilter
  ip netns add "$NETNS"
  in_node ip link set lo up
  in_node ip link add node0 type bridge
  in_node ip addr add "$NODE_IP/24" dev node0
  in_node ip link set node0 up
  in_node ip route add "$SERVICE_CIDR" dev node0
  in_node sysctl -q net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
}

make_credentials() {
  openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=flink-lab -keyout tls.key -out tls.crt \
    -addext "subjectAltName=IP:127.0.0.1,IP:$NODE_IP,IP:10.96.0.1,DNS:kubernetes.default.svc" 2>/dev/null
  openssl genrsa -out sa.key 2048 2>/dev/null
  local token; token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >tokens.csv
  kubectl config set-cluster lab --server "https://127.0.0.1:$LAB_PORT" --certificate-authority tls.crt --embed-certs
  kubectl config set-credentials admin --token "$token"
  kubectl config set-context lab --cluster lab --user admin
  kubectl config use-context lab
}

start_api_server() {
  spawn_in_node apiserver "$K8S_BIN/kube-apiserver" --etcd-servers http://127.0.0.1:2379 "${apiserver_flags[@]}" \
    --advertise-address "$NODE_IP" --secure-port "$LAB_PORT" --service-cluster-ip-range "$SERVICE_CIDR" \
    --tls-cert-file tls.crt --tls-private-key-file tls.key --token-auth-file tokens.csv \
    --authorization-mode RBAC --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file sa.key --service-account-signing-key-file sa.key \
    --kubelet-preferred-address-types InternalIP
}

start_control_plane() {
  spawn_in_node etcd etcd --data-dir etcd --unsafe-no-fsync --experimental-watch-progress-notify-interval 5s
  start_api_server
  spawn_in_node forward-in socat UNIX-LISTEN:api.sock,fork "TCP:127.0.0.1:$LAB_PORT,nodelay"
  spawn forward-out socat "TCP-LISTEN:$LAB_PORT,bind=127.0.0.1,fork,reuseaddr,nodelay" UNIX-CONNECT:api.sock
  await "the API server" kubectl get --raw /readyz
  spawn_in_node controllers "$K8S_BIN/kube-controller-manager" --kubeconfig "$KUBECONFIG" --leader-elect=false \
    --service-account-private-key-file sa.key --root-ca-file tls.crt --secure-port 0
  spawn_in_node scheduler "$K8S_BIN/kube-scheduler" --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
}

start_runtime() {
  mkdir -p "$NODE_RUN/cni"
  cat >"$NODE_RUN/cni/10-lab.conflist" <<CONF
{"cniVersion": "0.4.0", "name": "lab", "plugins": [{
  "type": "bridge", "bridge": "cni$NODE", "isDefaultGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "10.244.$NODE.0/24", "dataDir": "$NODE_RUN/ipam"}}]}
CONF
  # Without CAP_SYS_RESOURCE no process may lower its OOM score, hence restrict_oom_score_adj.
  cat >"$NODE_RUN/containerd.toml" <<CONF
version = 2
root = "$LAB/containerd$SUFFIX"
state = "$NODE_RUN/containerd"
[grpc]
address = "$CRI_SOCKET"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "lab.invalid/pause:1"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
conf_dir = "$NODE_RUN/cni"
CONF
  spawn_in_node "containerd$SUFFIX" containerd --config "$NODE_RUN/containerd.toml"
  await containerd ctr -a "$CRI_SOCKET" version
}

start_kubelet() {
  in_node ip addr replace "10.250.0.$NODE/24" dev node0
  cat >"$NODE_RUN/kubelet.yaml" <<CONF
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: 10.250.0.$NODE
healthzPort: 0
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
clusterDNS: [$NODE_IP]
clusterDomain: cluster.local
resolvConf: ""
cgroupsPerQOS: false
enforceNodeAllocatable: []
oomScoreAdj: 0
failSwapOn: false
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
$kubelet_settings
CONF
  spawn_in_node "kubelet$SUFFIX" "$K8S_BIN/kubelet" "${kubelet_flags[@]}" --config "$NODE_RUN/kubelet.yaml" \
    --kubeconfig "$KUBECONFIG" --root-dir "$NODE_RUN/kubelet" --cert-dir "$NODE_RUN/kubelet-pki" \
    --node-ip "10.250.0.$NODE" --hostname-override "lab$SUFFIX"
  await "the node" kubectl wait --for condition=Ready "node/lab$SUFFIX" --timeout 1s
}

# One kube-proxy and one DNS server do for both nodes, as they share a network namespace.
start_services() {
  cat >Corefile <<CONF
. {
  bind $NODE_IP
  kubernetes cluster.local in-addr.arpa {
    kubeconfig $KUBECONFIG lab
    pods insecure
  }
}
CONF
  spawn_in_node proxy "$K8S_BIN/kube-proxy" --kubeconfig "$KUBECONFIG" --cluster-cidr "$POD_CIDR" --hostname-override lab \
    --conntrack-max-per-core 0 --oom-score-adj 0
  spawn_in_node dns coredns -conf Corefile
  await "the default service account" kubectl get serviceaccount default
}
