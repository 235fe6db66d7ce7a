import type { Connection } from "../sdk/clients/connection";
import { kubernetesFor } from "../sdk/clients/kubernetes";
import { objectThatRuns } from "../sdk/drivers/objects";
import { knownValueOf } from "../sdk/pulumi/inputs";
import type { Target } from "../sdk/spec/types";
import type { DynamicChild } from "./dynamicChildren";

/** False while a job or cluster moves to another name or namespace, when its old objects must outlast the new ones' start. */
export async function isStayingInPlace(claim: DynamicChild<"Claim">, connection: Connection): Promise<boolean> {
  const claimed = await knownValueOf(claim.claimed);
  if (!Array.isArray(claimed)) return false;
  const kubernetes = kubernetesFor(connection).impatient();
  const mayExist = (target: Target): Promise<boolean> =>
    kubernetes.get(objectThatRuns(target)).then(Boolean, () => true);
  const previous = claimed.slice(1);
  return !(await Promise.all(previous.map(mayExist))).includes(true);
}
