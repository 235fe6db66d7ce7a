// A FlinkArtifactStore: stock nginx on a volume. Pods read on one port. Writing is on another, which listens only on
// loopback, so that it takes a port-forward, and Kubernetes decides who may.
import type { V1Deployment, V1PersistentVolumeClaim, V1PodTemplateSpec, V1Service } from "@kubernetes/client-node";
import { digest } from "../spec/digest";
import { STORE_PORT, storeObjectName } from "../spec/files";
import { holdsUnknown, UNKNOWN } from "../spec/marks";
import { mergeByName } from "../spec/podTemplates";
import type { StoreSpec } from "../spec/store";
import { withoutUndefined } from "../spec/tree";
import { literal, metadata, PATCH_FORCE, POD_TYPES, SKIP_AWAIT } from "./objects";
import { choosesIds } from "./podSecurity";

export interface StoreObjects {
  claim?: V1PersistentVolumeClaim;
  service: V1Service;
  deployment: V1Deployment;
}

export const STORE_WRITE_PORT = 8090;
const IMAGE = "nginxinc/nginx-unprivileged:1.30-alpine";
const NGINX_USER = 101;

// nginx keeps a request's body in incoming/, and renames it only once it is whole.
const SCRIPT = `set -e
root=/data/$1
rm -rf "$root/incoming"
mkdir -p "$root/files" "$root/trash" "$root/uses" "$root/incoming"
[ -z "$(cat /proc/net/if_inet6 2>/dev/null)" ] || ipv6='listen [::]:${STORE_PORT};'
cat >/tmp/nginx.conf <<END
daemon off;
pid /tmp/nginx.pid;
error_log stderr;
events {}
http {
  access_log off;
  sendfile on;
  root $root;
  client_body_temp_path $root/incoming;
  proxy_temp_path /tmp; fastcgi_temp_path /tmp; uwsgi_temp_path /tmp; scgi_temp_path /tmp;
  server {
    listen ${STORE_PORT}; $ipv6
    location ~ "^/([0-9a-f]{64})(/[^/]+)?\\$" { try_files /files/\\$1 /trash/\\$1 =404; }
    location / { return 404; }
  }
  server {
    listen 127.0.0.1:${STORE_WRITE_PORT};
    client_max_body_size 0;
    dav_methods PUT DELETE MOVE;
    dav_access user:rw group:rw;
    autoindex on;
    autoindex_format json;
  }
}
END
exec nginx -e stderr -c /tmp/nginx.conf`;

/** A claim's class cannot change, and one of the same name could not be made while the server still mounts the old. */
function claimNameOf({ name, claimName, storageClassName }: StoreSpec): string {
  if (holdsUnknown(storageClassName)) return UNKNOWN;
  const suffix = storageClassName === undefined ? "" : `-${digest(storageClassName).slice(0, 6)}`;
  return claimName ?? storeObjectName(name) + suffix;
}

function podOf(spec: StoreSpec): V1PodTemplateSpec {
  const { image = IMAGE, name } = spec;
  return {
    spec: {
      automountServiceAccountToken: false,
      securityContext: {
        runAsNonRoot: true,
        ...(choosesIds(spec) && { runAsUser: NGINX_USER, fsGroup: NGINX_USER }),
        fsGroupChangePolicy: "OnRootMismatch",
        seccompProfile: { type: "RuntimeDefault" },
      },
      containers: [
        {
          name: "nginx",
          image,
          command: ["sh", "-c", SCRIPT, "store", storeObjectName(name)].map(literal),
          ports: [{ name: "http", containerPort: STORE_PORT, protocol: "TCP" }],
          readinessProbe: { tcpSocket: { port: "http" }, periodSeconds: 1 },
          resources: { requests: { cpu: "20m", memory: "32Mi" }, limits: { cpu: "1", memory: "256Mi" } },
          securityContext: {
            allowPrivilegeEscalation: false,
            readOnlyRootFilesystem: true,
            capabilities: { drop: ["ALL"] },
          },
          volumeMounts: [
            { name: "data", mountPath: "/data" },
            { name: "tmp", mountPath: "/tmp" },
          ],
        },
      ],
      volumes: [
        { name: "data", persistentVolumeClaim: { claimName: claimNameOf(spec) } },
        { name: "tmp", emptyDir: {} },
      ],
    },
  };
}

export function renderStore(spec: StoreSpec): StoreObjects {
  const name = storeObjectName(spec.name);
  const labels = { app: name, type: POD_TYPES.store, component: "files" };
  const own = metadata(spec, name, { labels, annotations: SKIP_AWAIT });
  const { metadata: ofPod, spec: pod } = mergeByName(podOf(spec), spec.podTemplate ?? {});
  const { size = "10Gi", storageClassName } = spec;
  const claim = { accessModes: ["ReadWriteOnce"], storageClassName, resources: { requests: { storage: size } } };
  return withoutUndefined({
    claim: spec.claimName
      ? undefined
      : { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { ...own, name: claimNameOf(spec) }, spec: claim },
    service: {
      ...{ apiVersion: "v1", kind: "Service", metadata: own },
      spec: { selector: labels, ports: [{ name: "http", port: STORE_PORT, targetPort: "http", protocol: "TCP" }] },
    },
    deployment: {
      ...{ apiVersion: "apps/v1", kind: "Deployment" },
      metadata: { ...own, annotations: { ...own.annotations, ...PATCH_FORCE } },
      spec: {
        replicas: 1,
        strategy: { type: "Recreate" },
        selector: { matchLabels: labels },
        template: { metadata: { ...ofPod, labels: { ...ofPod?.labels, ...labels } }, spec: pod },
      },
    },
  });
}
