import type { Connection } from "../sdk/clients/connection";
import { kubernetesFor } from "../sdk/clients/kubernetes";
import { isGone } from "../sdk/drivers/workload";
import type { DynamicChild } from "./dynamicChildren";
import { knownValueOf } from "../sdk/pulumi/inputs";

/** False while a job or cluster moves to another name or namespace, when its old objects must outlast the new ones' start. */
export async function isStayingInPlace(claim: DynamicChild<"Claim">, connection: Connection): Promise<boolean> {
  const claimed = await knownValueOf(claim.claimed);
  if (!Array.isArray(claimed)) return false;
  const kubernetes = kubernetesFor(connection).impatient();
  const formers = claimed.slice(1).map((place) => isGone({ kubernetes }, place).catch(() => false));
  return !(await Promise.all(formers)).includes(false);
}
