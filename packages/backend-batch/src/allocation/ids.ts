/** An allocation's id tags its job and names its directory. A job of one pod has the pod's UID. */
const POOL_JOB = /^pool\.([\w-]+)\.(\w+)\.\w+$/;

export const isReservedId = (uid: string): boolean => /^(pool|gang|array)\./.test(uid);

export const gangId = (firstUid: string): string => `gang.${firstUid}`;

export const isGangId = (id: string): boolean => id.startsWith("gang.");

/** `key` stands for all that pods must have in common to share the job. */
export const poolJobId = (pool: string, key: string, nonce: string): string => `pool.${pool}.${key}.${nonce}`;

export function parsePoolJobId(id: string): { readonly pool: string; readonly key: string } | undefined {
  const [, pool, key] = POOL_JOB.exec(id) ?? [];
  return pool && key ? { pool, key } : undefined;
}

/** What a pool's pod has in the place of a job id. */
export const pooledJobId = (pool: string): string => `pool/${pool}`;

/** The pods of an array wait as those of a pool do. No pool of the config can have such a name. */
export const arrayPool = (id: string): string => `array.${id}`;

export const isArrayPool = (pool: string | undefined): boolean => pool?.startsWith("array.") ?? false;

export const arrayJobId = (pool: string, nonce: string): string => `${pool}.${nonce}`;

export function poolOfArrayJob(id: string): string | undefined {
  return /^(array\.[\w-]+)\.\w+$/.exec(id)?.[1];
}
