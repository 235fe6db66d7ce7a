// Programs around the exactly-once pipeline, in each way that it can be run.
import { image, localJar, type Flink, type Needs } from "./lab";
import { application, session, type Overrides } from "./programs";
import { S3 } from "./s3";
import { STORE } from "./store";
import { WARM } from "./warm";

export interface Deployment {
  needs: Needs;
  /** The name of the Flink cluster that runs it. */
  cluster: string;
  isWarm?: boolean;
  program(overrides: Overrides): string;
}

const JAR = { jarURI: "local:///opt/flink/examples/pipeline.jar", entryClass: "Pipeline" };

function clusterOf(flink: Flink, { flinkConfiguration, ...rest }: Overrides): Overrides {
  const incremental = flink === "pipeline-1.18" ? "state.backend.incremental" : "execution.checkpointing.incremental";
  return {
    ...rest,
    image: image(flink),
    flinkConfiguration: {
      "state.backend.type": "rocksdb",
      [incremental]: true,
      "taskmanager.numberOfTaskSlots": 2,
      ...(flinkConfiguration as object),
    },
  };
}

/** The lab's operator runs Flink up to 1.18. */
function flinkFor({ managedBy, storage }: Overrides): Flink {
  return managedBy === "operator" ? "pipeline-1.18" : storage === S3.storage ? "pipeline-s3" : "pipeline";
}

export function asApplication(cluster: Overrides = {}): Deployment {
  const flink = flinkFor(cluster);
  return {
    needs: {
      flink: flink === "pipeline-s3" ? [flink, "s3"] : [flink],
      kafka: true,
      operator: cluster.managedBy === "operator",
    },
    cluster: "counter",
    isWarm: cluster.upgrade === WARM.upgrade,
    program: ({ job, ...rest }) => application({ ...clusterOf(flink, cluster), ...rest, job: { ...JAR, ...job } }),
  };
}

export function asSessionJob(cluster: Overrides = {}): Deployment {
  const [flink, operator] = [flinkFor(cluster), cluster.managedBy === "operator"];
  const jar = localJar(flink, "pipeline.jar");
  // The operator fetches the jar itself.
  const [store, code] = operator ? [STORE, "cluster, artifactStore"] : ["", "cluster"];
  return {
    needs: { flink: [flink], images: operator ? ["files"] : [], kafka: true, operator },
    cluster: "shared",
    program: ({ job, ...rest }) => store + session({ code, ...rest, job: { jar, ...job } }, clusterOf(flink, cluster)),
  };
}
