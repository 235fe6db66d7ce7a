import type { Input } from "@pulumi/pulumi";
import type { PodTemplate } from "./cluster";
import type { TextMap } from "./common";

/** The arguments of a `FlinkArtifactStore`. */
export interface FlinkArtifactStoreArgs {
  /**
   * The store's name. Its Kubernetes objects are called `<name>-files`. Changing the name restarts the jobs that use the store.
   * @default the resource's name
   */
  name?: Input<string>;
  /**
   * The store's namespace. Jobs in other namespaces can use the store too.
   * @default as for any Kubernetes resource
   */
  namespace?: Input<string>;
  /**
   * Labels for the store's Kubernetes objects.
   * @default none
   */
  labels?: TextMap;
  /**
   * Annotations for the store's Kubernetes objects.
   * @default none
   */
  annotations?: TextMap;
  /**
   * An image with `sh`, and nginx 1.20 or later with its WebDAV module.
   * @default "nginxinc/nginx-unprivileged:1.30-alpine"
   */
  image?: Input<string>;
  /**
   * The size of the volume claim that the store creates. Leave room for at least two versions of each job's files.
   * @default "10Gi"
   */
  size?: Input<string>;
  /**
   * The storage class of the volume claim that the store creates.
   * @default the cluster's default class
   */
  storageClassName?: Input<string>;
  /**
   * An existing volume claim to use. The store keeps its files in a folder of their own on that claim.
   * @default none, so a claim is created
   */
  claimName?: Input<string>;
  /**
   * Set `"openshift"` on OpenShift, which chooses the pod's user and group itself.
   * @default "restricted"
   */
  podSecurity?: "restricted" | "openshift";
  /**
   * A template that is merged over the store's pod. Lists are merged by name, and the container is called `nginx`.
   * @default none
   */
  podTemplate?: Input<PodTemplate>;
}

/** An artifact store that exists elsewhere in the same Kubernetes cluster, such as in another stack. */
export interface ArtifactStoreReference {
  /** The store's name. */
  name: Input<string>;
  /**
   * The store's namespace.
   * @default the job's namespace
   */
  namespace?: Input<string>;
}
