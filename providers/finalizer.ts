// Pulumi does not delete a resource whose creation was killed. So if a run is killed in a job's first wait, this child,
// which is created at once and just before that wait, stops the job before a destroy deletes its objects.
import { deleteJob } from "../sdk/lifecycle/delete";
import { noteFinalizer } from "../sdk/lifecycle/noteFinalizer";
import { isGivenUp } from "../sdk/ownership/clusterChange";
import { digest } from "../sdk/spec/digest";
import type { JobSpec, Target } from "../sdk/spec/types";
import { waitOptionsOf } from "../sdk/spec/wait";
import type { Methods, ReadingAndDeleting } from "./methods";
import type { CommonProps, Operate } from "./operation";

export interface FinalizerInputs extends CommonProps, Pick<JobSpec, "wait" | "onDelete"> {
  place: Target;
}

const INPUTS = ["owner", "connection", "secrets", "place", "wait", "onDelete"] as const;

type FinalizerProvider = Methods<FinalizerInputs, FinalizerInputs> &
  Pick<ReadingAndDeleting<FinalizerInputs>, "delete">;

export const finalizerProvider = (operate: Operate): FinalizerProvider => ({
  diff: (_id, olds, news) =>
    Promise.resolve({ changes: INPUTS.some((key) => digest(olds[key]) !== digest(news[key])) }),

  create: (inputs) =>
    operate(inputs, async (clients) => {
      const id = clients.newId();
      await noteFinalizer(clients, inputs.place, inputs.owner, id);
      return { id, outs: inputs };
    }),

  update: (_id, _olds, news) => Promise.resolve({ outs: news }),

  delete: (id, props) =>
    operate(
      props,
      async (clients) => {
        const { place: target, owner, connection, onDelete } = props;
        if (await isGivenUp(clients, connection, target)) return;
        const { timeoutMs } = waitOptionsOf(props);
        await deleteJob(clients, {
          target,
          owner,
          child: "finalizer",
          resourceId: id,
          remembered: {},
          onDelete,
          timeoutMs,
        });
      },
      { isStored: true },
    ),
});
