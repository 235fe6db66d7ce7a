// A user who does what the errors say, until a good version runs.
import type { Accidents } from "./accidents";
import type { Author } from "./author";
import type { Edit, Result } from "./commands";
import { HOW_TO_RELEASE, NAME_IN_USE, OPERATOR_WOULD_REJECT } from "./expectations";

export interface User {
  author: Author;
  accidents: Accidents;
  up(edit: Edit): Promise<Result>;
  refresh(): Promise<Result>;
  giveUpLostAdoption(result: Result): void;
}

/** Follows the advice as long as that needs no restore. */
async function upAsAdvised(user: User, edit: Edit): Promise<Result> {
  const { author, accidents } = user;
  let result = await user.up(edit);
  for (let attempt = 0; attempt < 3 && result !== "green"; attempt++) {
    const flinkVersion = OPERATOR_WOULD_REJECT.exec(result)?.[1];
    if (result.includes("run pulumi up once without this change")) await user.up(author.withoutClusterChange());
    user.giveUpLostAdoption(result);
    accidents.deleteEmptyCluster(NAME_IN_USE.exec(result)?.[1]);
    accidents.releaseUnusedName(HOW_TO_RELEASE.exec(result)?.[1]);
    await user.refresh();
    result = await user.up({ ...author.goodProgram(), ...(flinkVersion && { flinkVersion }) });
  }
  return result;
}

/** Whether the job runs again, with a restore as the last resort. */
export async function bringsJobBack(user: User): Promise<boolean> {
  await user.refresh();
  if ((await upAsAdvised(user, user.author.goodProgram())) === "green") return true;
  if ((await upAsAdvised(user, "restore-latest")) === "green") return true;
  return (await upAsAdvised(user, user.author.newestRestore())) === "green";
}
