// Tells an application's two clusters apart during a warm upgrade. Pure.
import type { V1Deployment, V1ObjectMeta, V1Pod } from "@kubernetes/client-node";
import { HELD_COMPONENT } from "../render/hold";
import { APP_LABEL, CLUSTER_ID_LABEL } from "../render/objects";
import { withValueAt } from "../spec/tree";
import type { ClusterTarget } from "../spec/types";
import { ofComponent, type Observation } from "./observation";

interface Labelled {
  metadata?: V1ObjectMeta;
}

/** The name of the application or session cluster. */
export const appOf = ({ metadata }: Labelled): string | undefined =>
  metadata?.labels?.[APP_LABEL] ?? metadata?.labels?.app;

export const clusterIdOf = ({ metadata }: Labelled): string | undefined =>
  metadata?.labels?.[CLUSTER_ID_LABEL] ?? metadata?.labels?.app;

export const clusterIdIn = (deployment: V1Deployment | undefined): string | undefined =>
  clusterIdOf(deployment?.spec?.template ?? {});

function withRole(pod: V1Pod): V1Pod {
  const isHeld = pod.metadata?.labels?.component === HELD_COMPONENT;
  return isHeld ? withValueAt(pod, ["metadata", "labels", "component"], "jobmanager") : pod;
}

/** `allPods` and `allDeployments` are the namespace's. */
export function objectsOfCluster(
  { cluster, clusterId }: ClusterTarget,
  allPods: V1Pod[],
  allDeployments: V1Deployment[],
): Pick<Observation, "pods" | "otherPods" | "deployments"> {
  const deployments = allDeployments.filter((one) => appOf(one) === cluster);
  const id = clusterId ?? clusterIdIn(ofComponent(deployments, "jobmanager")[0]) ?? cluster;
  const pods = allPods.filter((pod) => appOf(pod) === cluster).map(withRole);
  return {
    pods: pods.filter((pod) => clusterIdOf(pod) === id),
    otherPods: pods.filter((pod) => clusterIdOf(pod) !== id),
    deployments: deployments.filter((one) => !clusterId || clusterIdIn(one) === clusterId),
  };
}
