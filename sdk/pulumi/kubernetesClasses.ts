// One module for each class: the package's root would load every API group.
export { CustomResource } from "@pulumi/kubernetes/apiextensions/customResource";
export { Deployment } from "@pulumi/kubernetes/apps/v1/deployment";
export { ConfigMap } from "@pulumi/kubernetes/core/v1/configMap";
export { PersistentVolumeClaim } from "@pulumi/kubernetes/core/v1/persistentVolumeClaim";
export { Secret } from "@pulumi/kubernetes/core/v1/secret";
export { Service } from "@pulumi/kubernetes/core/v1/service";
export { ServiceAccount } from "@pulumi/kubernetes/core/v1/serviceAccount";
export { Ingress } from "@pulumi/kubernetes/networking/v1/ingress";
export { Role } from "@pulumi/kubernetes/rbac/v1/role";
export { RoleBinding } from "@pulumi/kubernetes/rbac/v1/roleBinding";
