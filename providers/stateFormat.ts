/** The version of the shapes that the dynamic resources keep in Pulumi's state. */
export const STATE_FORMAT = 1;
