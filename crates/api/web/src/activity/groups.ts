/** An outcome group's name for people. */
export const groupName = (group: string) => group.replaceAll('_', ' ');
