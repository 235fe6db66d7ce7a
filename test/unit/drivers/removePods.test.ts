import { Kubernetes } from "../../../sdk/clients/kubernetes";
import { DeploymentDriver } from "../../../sdk/drivers/deploymentDriver";
import { ClusterClients } from "../../../sdk/status/clusterClients";
import { eventually, PATIENCE_MS } from "../support/eventually";
import { useApiServer } from "../support/fakeApiServer";
import { containerIn, deployment, pod } from "../support/liveObjects";
import { goal, seen } from "../support/observations";

jest.setTimeout(PATIENCE_MS);

const api = useApiServer();

test("pods are removed with one request each, however far the watch lags", async () => {
  const objects = [deployment(), pod("orders", "taskmanager")];
  api().put(...objects);
  const clients = new ClusterClients(new Kubernetes({ kubeconfig: api().kubeconfig() }), { progress: () => {} });
  const observations = jest.spyOn(clients, "observe");
  const removal = new DeploymentDriver(clients).remove({ target: goal().target }, "keep");
  await eventually(() => expect(observations.mock.calls.length).toBeGreaterThan(4));
  for (const object of objects) api().remove(object);
  await removal;
  await clients.close();
  expect([api().count("patch deployments"), api().count("delete pods")]).toEqual([1, 1]);
});

test.each([
  [
    "was starting are ended at once",
    containerIn({ running: {} }),
    [[{ gracePeriodSeconds: 1 }], [{ gracePeriodSeconds: 1 }]],
  ],
  ["was up keep their grace period", {}, []],
])("the pods of a JobManager that %s", async (_, status, deletes) => {
  const ownerReferences = [{ kind: "ReplicaSet" }];
  const pods = (more) =>
    [pod("orders", "jobmanager", status), pod("orders", "taskmanager")].map((one) => ({
      ...one,
      metadata: { ...one.metadata, ownerReferences, ...more },
    }));
  const terminating = pods({ deletionTimestamp: new Date(), deletionGracePeriodSeconds: 30 });
  const worlds = [pods({}), terminating, terminating, []];
  const kubernetes = { delete: jest.fn(), list: async () => ({ items: [] }) };
  const clients = {
    kubernetes,
    now: () => 0,
    report: { progress: () => {} },
    observe: async () => seen({ deployments: [], pods: worlds.shift() }),
  };
  await new DeploymentDriver(clients).remove({ target: goal().target }, "keep");
  expect(kubernetes.delete.mock.calls.map((call) => call.slice(1))).toEqual(deletes);
});
