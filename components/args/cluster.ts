import type { core, meta } from "@pulumi/kubernetes/types/input";
import type { Input } from "@pulumi/pulumi";
import type { CommonArgs, Setting, TextMap } from "./common";

/** A partial pod. Flink's own container is the one named `flink-main-container`. */
export interface PodTemplate {
  /** Ignored; manifests often have it. */
  apiVersion?: Input<string>;
  /** Ignored; manifests often have it. */
  kind?: Input<string>;
  /** The pods' labels and annotations. */
  metadata?: Input<meta.v1.ObjectMeta>;
  /** Anything a pod's spec takes. */
  spec?: Input<Partial<core.v1.PodSpec>>;
}

/** The size of one process, in Flink's or Kubernetes' units. It is both request and limit. */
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

/** The JobManagers or the TaskManagers. */
export interface ProcessArgs {
  /**
   * JobManagers beyond the first are standbys. For an application's TaskManagers, it overrides `job.parallelism`.
   * @default 1, or as many TaskManagers as an application's parallelism needs
   */
  replicas?: Input<number>;
  /**
   * The size of each.
   * @default see its fields
   */
  resource?: Input<ResourceArgs>;
  /**
   * Requests and limits, which win over `resource`. Memory is read as in `resource`: "2048m" and "2G" are both 2 GiB.
   * @default none
   */
  resources?: Input<{ requests?: Quantities; limits?: Quantities }>;
  /**
   * Merged over the common `podTemplate`.
   * @default none
   */
  podTemplate?: Input<PodTemplate>;
}

/** Where state is kept, under `<namespace>/<name>`. Give `directory` or `claimName`. */
export interface StorageArgs {
  /** A URI that every pod can write to, such as `s3://bucket/flink`. The plugin for its scheme is added. */
  directory?: Input<string>;
  /** A PersistentVolumeClaim that all the pods can mount at once. It is mounted at `/flink-data`. */
  claimName?: Input<string>;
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

/** The account that is created for the pods. */
export interface ServiceAccountArgs {
  /**
   * Its name.
   * @default the component's `name`
   */
  name?: Input<string>;
  /**
   * Its annotations, such as a cloud's workload identity.
   * @default none
   */
  annotations?: TextMap;
}

/** A `PodMonitor` of the Prometheus operator, which adds the pods' `app` and `component` labels to each series. */
export interface PodMonitorArgs {
  /**
   * Its labels, by which a Prometheus selects it.
   * @default none
   */
  labels?: TextMap;
  /**
   * The time between scrapes, such as `"30s"`.
   * @default Prometheus' own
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

/** An Ingress for the web UI and REST API, neither of which has any authentication of its own. */
export interface IngressArgs {
  /** The host and path, in which `{{name}}` and `{{namespace}}` are replaced. */
  template: Input<string>;
  /**
   * The ingress class.
   * @default the cluster's default class
   */
  className?: Input<string>;
  /**
   * Its annotations.
   * @default none
   */
  annotations?: TextMap;
  /**
   * Its labels.
   * @default none
   */
  labels?: TextMap;
  /**
   * Its certificates.
   * @default none
   */
  tls?: Input<Input<{ hosts?: Input<Input<string>[]>; secretName?: Input<string> }>[]>;
}

/** The arguments of `FlinkApplication` and `FlinkSessionCluster`. */
export interface ClusterArgs extends CommonArgs {
  /**
   * `"pulumi"`: plain Kubernetes objects, with nothing to install. `"operator"`: the Flink operator's custom resources.
   * @default "pulumi"
   */
  managedBy?: "pulumi" | "operator";
  /**
   * `"native"`: Flink starts TaskManagers as it needs them. `"standalone"`: a Deployment runs a fixed number.
   * @default "native"
   */
  mode?: "native" | "standalone";
  /**
   * An image built on the official one, or laid out like it.
   * @default "flink:<flinkVersion>", or the operator's own default
   */
  image?: Input<string>;
  /**
   * When the image is pulled.
   * @default Kubernetes' own
   */
  imagePullPolicy?: Input<"Always" | "IfNotPresent" | "Never">;
  /**
   * The version of Flink in the image: `"1.20"` or `"v1_20"`.
   * @default the start of the tag, if the image is named `flink`; otherwise required
   */
  flinkVersion?: Input<string>;
  /**
   * The name of an existing account, or settings for the one that is created.
   * @default a new account with the least rights that this mode needs
   */
  serviceAccount?: Input<string> | ServiceAccountArgs;
  /**
   * Turns on checkpoints, savepoints and high availability, and makes upgrades keep the state.
   * @default none: jobs are stateless, unless `flinkConfiguration` and `job.upgradeMode` say otherwise
   */
  storage?: StorageArgs;
  /**
   * Environment variables of every Flink container.
   * @default none
   */
  env?: Input<Record<string, Setting | undefined>>;
  /**
   * Plugins from the image's `opt/`, without prefix and version: `["s3-fs-presto"]`.
   * @default the one that `storage.directory` needs
   */
  plugins?: Input<Input<string>[]>;
  /**
   * Metrics for Prometheus, from every Flink container.
   * @default none
   */
  metrics?: { prometheus?: boolean | PrometheusArgs };
  /**
   * Logging files by name: `log4j-console.properties` or `logback-console.xml`.
   * @default INFO, to the console and to a file for the web UI
   */
  logConfiguration?: TextMap;
  /**
   * The base of every pod.
   * @default none
   */
  podTemplate?: Input<PodTemplate>;
  /**
   * The JobManagers.
   * @default one, with 1 core and 1600m
   */
  jobManager?: Input<ProcessArgs>;
  /**
   * The TaskManagers.
   * @default one slot, 1 core and 1728m each
   */
  taskManager?: Input<ProcessArgs>;
  /**
   * An Ingress for the web UI.
   * @default none
   */
  ingress?: IngressArgs;
}
