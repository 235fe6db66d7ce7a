import type { core, meta } from "@pulumi/kubernetes/types/input";
import type { Input } from "@pulumi/pulumi";
import type { CommonArgs, Setting, TextMap } from "./common";

/** A partial pod. Flink's own container is the one named `flink-main-container`. */
export interface PodTemplate {
  /** This field is ignored. It is accepted because manifests often have it. */
  apiVersion?: Input<string>;
  /** This field is ignored. It is accepted because manifests often have it. */
  kind?: Input<string>;
  /** The pods' labels and annotations. */
  metadata?: Input<meta.v1.ObjectMeta>;
  /** Any fields of a Kubernetes pod spec. */
  spec?: Input<Partial<core.v1.PodSpec>>;
}

/** The size of one JobManager or TaskManager, in Flink's or Kubernetes' units. Each value is both request and limit. */
export interface ResourceArgs {
  /**
   * Cores, such as `2`, `0.5` or `"500m"`.
   * @default 1 for a JobManager, the number of slots for a TaskManager
   */
  cpu?: Input<number | string>;
  /**
   * The whole process's memory, such as `"2048m"` or `"2Gi"`.
   * @default "1600m" for a JobManager, "1728m" for a TaskManager
   */
  memory?: Input<string>;
  /**
   * Local disk, such as `"2Gi"`.
   * @default no limit
   */
  ephemeralStorage?: Input<string>;
}

type Quantities = Input<Record<string, Input<string | number>>>;

/** Settings for a cluster's JobManagers or for its TaskManagers. */
export interface ProcessArgs {
  /**
   * The number of pods. JobManagers beyond the first are standbys. If you set the number of an application's
   * TaskManagers, the job uses all their slots, whatever `job.parallelism` says.
   * @default 1, or as many TaskManagers as an application's parallelism needs
   */
  replicas?: Input<number>;
  /**
   * The size of each pod.
   * @default the defaults of its fields
   */
  resource?: Input<ResourceArgs>;
  /**
   * Separate requests and limits, which override `resource`. The memory sizes "2048m" and "2G" both mean 2 GiB.
   * @default none
   */
  resources?: Input<{
    /** What each pod is guaranteed, such as `cpu` and `memory`. */
    requests?: Quantities;
    /** The most that each pod may use. */
    limits?: Quantities;
  }>;
  /**
   * A template for these pods only. It is merged over the top-level `podTemplate`.
   * @default none
   */
  podTemplate?: Input<PodTemplate>;
}

/** Where state is kept. Give either `directory` or `claimName`. The state goes in the subfolder `<namespace>/<name>`. */
export interface StorageArgs {
  /** A URI that every pod can write to, such as `s3://bucket/flink`. Flink's plugin for that scheme is turned on. */
  directory?: Input<string>;
  /** A PersistentVolumeClaim that all the pods mount, at `/flink-data`. */
  claimName?: Input<string>;
  /**
   * The claim's access mode. With `"ReadWriteOnce"`, all the pods that mount the claim are placed on one node.
   * @default "ReadWriteMany"
   */
  accessMode?: "ReadWriteOnce" | "ReadWriteMany";
  /**
   * The time between checkpoints.
   * @default "1 min"
   */
  checkpointInterval?: Input<string>;
  /**
   * Whether a JobManager that restarts carries on from the newest checkpoint.
   * @default true
   */
  highAvailability?: boolean;
}

/** Settings for the service account that the library creates for the pods. */
export interface ServiceAccountArgs {
  /**
   * The account's name.
   * @default the component's `name`
   */
  name?: Input<string>;
  /**
   * The account's annotations, for example for a cloud's workload identity.
   * @default none
   */
  annotations?: TextMap;
}

/** A `PodMonitor` of the Prometheus operator, which adds the pods' `app` and `component` labels to each series. */
export interface PodMonitorArgs {
  /**
   * The labels by which your Prometheus selects the `PodMonitor`.
   * @default none
   */
  labels?: TextMap;
  /**
   * The time between scrapes, such as `"30s"`.
   * @default the interval that Prometheus is configured with
   */
  interval?: Input<string>;
}

/** Flink's Prometheus reporter, on a container port called `metrics`. */
export interface PrometheusArgs {
  /**
   * The port's number.
   * @default 9249
   */
  port?: number;
  /**
   * Whether to create a `PodMonitor`.
   * @default false
   */
  podMonitor?: boolean | PodMonitorArgs;
}

/** An Ingress for Flink's web UI and REST API. Flink does not authenticate their users, so protect the Ingress. */
export interface IngressArgs {
  /** The host and path, in which `{{name}}` and `{{namespace}}` are replaced. */
  template: Input<string>;
  /**
   * The ingress class.
   * @default the cluster's default class
   */
  className?: Input<string>;
  /**
   * The Ingress's annotations.
   * @default none
   */
  annotations?: TextMap;
  /**
   * The Ingress's labels.
   * @default none
   */
  labels?: TextMap;
  /**
   * The Ingress's TLS hosts and certificates.
   * @default none
   */
  tls?: Input<
    Input<{
      /** The hosts that the certificate is for. */
      hosts?: Input<Input<string>[]>;
      /** The Secret that holds the certificate. */
      secretName?: Input<string>;
    }>[]
  >;
}

/** The arguments of `FlinkApplication` and `FlinkSessionCluster`. */
export interface ClusterArgs extends CommonArgs {
  /**
   * With `"pulumi"`, the component creates plain Kubernetes objects, and nothing has to be installed first. With
   * `"operator"`, it creates a custom resource for the Flink Kubernetes Operator.
   * @default "pulumi"
   */
  managedBy?: "pulumi" | "operator";
  /**
   * In `"native"` mode, Flink starts TaskManagers as it needs them. In `"standalone"` mode, a Deployment runs a fixed number.
   * @default "native"
   */
  mode?: "native" | "standalone";
  /**
   * Flink's official image, or an image that is built on it or has the same layout.
   * @default "flink:<flinkVersion>", or the operator's own default
   */
  image?: Input<string>;
  /**
   * When the image is pulled.
   * @default Kubernetes' default
   */
  imagePullPolicy?: Input<"Always" | "IfNotPresent" | "Never">;
  /**
   * The version of Flink in the image, written like `"1.20"` or `"v1_20"`. It is required unless the image is named `flink`.
   * @default the version in the tag of an image named `flink`
   */
  flinkVersion?: Input<string>;
  /**
   * The name of an existing service account, or settings for the account that the library creates.
   * @default a new account with the least rights that this mode needs
   */
  serviceAccount?: Input<string> | ServiceAccountArgs;
  /**
   * Turns on checkpoints, savepoints and high availability, so that jobs keep their state across upgrades. Without it, a
   * job is stateful only if it gets a checkpoint directory in another way, such as from `flinkConfiguration`.
   * @default none
   */
  storage?: StorageArgs;
  /**
   * Environment variables for every Flink container. Values can be secrets.
   * @default none
   */
  env?: Input<Record<string, Setting | undefined>>;
  /**
   * Plugins to turn on from the image's `opt/` folder. Leave out `flink-` and the version, as in `["s3-fs-presto"]`.
   * @default the plugin that `storage.directory` needs
   */
  plugins?: Input<Input<string>[]>;
  /**
   * What the pods must meet to be admitted: the `restricted` Pod Security level, or OpenShift's `restricted-v2`, which
   * chooses their user and group itself. Containers that you add in `podTemplate` need a security context of their own.
   * @default "restricted" without the operator, and none under it
   */
  podSecurity?: "restricted" | "openshift";
  /**
   * The service mesh that adds its proxy to the pods, if it does so without native sidecars. Flink then starts after the proxy,
   * and the job's files are fetched past the proxy, which does not run yet at that time.
   * @default none
   */
  serviceMesh?: "istio" | "linkerd";
  /**
   * Exposes Prometheus metrics from every Flink container.
   * @default none
   */
  metrics?: {
    /** `true` turns Flink's reporter on with its defaults. */
    prometheus?: boolean | PrometheusArgs;
  };
  /**
   * The contents of logging configuration files, by file name: `log4j-console.properties` or `logback-console.xml`.
   * @default INFO, to the console and to a file for the web UI
   */
  logConfiguration?: TextMap;
  /**
   * A template for both the JobManager and the TaskManager pods.
   * @default none
   */
  podTemplate?: Input<PodTemplate>;
  /**
   * The number, size and pod template of the JobManagers.
   * @default one, with 1 core and 1600m
   */
  jobManager?: Input<ProcessArgs>;
  /**
   * The number, size and pod template of the TaskManagers.
   * @default one slot, 1 core and 1728m each
   */
  taskManager?: Input<ProcessArgs>;
  /**
   * An Ingress for the web UI.
   * @default none
   */
  ingress?: IngressArgs;
}
