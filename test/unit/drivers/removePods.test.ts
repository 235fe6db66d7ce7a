import { Kubernetes } from "../../../sdk/clients/kubernetes";
import { DeploymentDriver } from "../../../sdk/drivers/deploymentDriver";
import { ClusterClients } from "../../../sdk/status/clusterClients";
import { eventually, PATIENCE_MS } from "../support/eventually";
import { useApiServer } from "../support/fakeApiServer";
import { deployment, pod } from "../support/liveObjects";
import { goal } from "../support/observations";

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
