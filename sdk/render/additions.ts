import type { V1Container, V1EnvVar, V1Volume, V1VolumeMount } from "@kubernetes/client-node";

/** What one of this library's arguments adds to a pod. */
export interface Additions {
  env?: V1EnvVar[];
  volumeMounts?: V1VolumeMount[];
  volumes?: V1Volume[];
  initContainers?: V1Container[];
}

/** Makes an init container that runs a script in Flink's image. */
export type Helper = (name: string, script: string, args: string[], fields: Partial<V1Container>) => V1Container;
