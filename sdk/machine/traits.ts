// What differs between an application, a session job and a session cluster under each manager. Nothing else in the
// lifecycle asks who manages a target: the machine reads these traits, and the driver that they name does the work.
import type { Kind, Manager, Target } from "../spec/types";

export interface Traits {
  driver: "deployment" | "submission" | "flinkDeployment" | "flinkSessionJob";
  /** It is a session cluster, which has no job or state of its own. */
  hostsJobs?: true;
  /** It runs on a cluster whose pods are not its own, and which brings it back after an outage. */
  sharesCluster?: true;
  /** It has no Kubernetes object, and is started through Flink's REST API. */
  isSubmitted?: true;
  /** The operator picks its job id, keeps a status, and can upgrade it. */
  hasCustomResource?: true;
  /** A new launch can take over the old one's job id and HA data. */
  resumesFromHaData?: true;
  /** The operator submits it again when it is cancelled, in last-state mode without its state. */
  isCancelledByRemoval?: true;
}

const TRAITS: Record<Manager, Record<Kind, Traits>> = {
  pulumi: {
    application: { driver: "deployment", resumesFromHaData: true },
    sessionCluster: { driver: "deployment", hostsJobs: true },
    sessionJob: { driver: "submission", sharesCluster: true, isSubmitted: true },
  },
  operator: {
    application: { driver: "flinkDeployment", hasCustomResource: true },
    sessionCluster: { driver: "flinkDeployment", hasCustomResource: true, hostsJobs: true },
    sessionJob: { driver: "flinkSessionJob", hasCustomResource: true, sharesCluster: true, isCancelledByRemoval: true },
  },
};

export function traitsOf({ target }: { target: Target }): Traits {
  return TRAITS[target.managedBy][target.kind];
}
