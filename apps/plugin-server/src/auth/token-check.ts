/** False for a token that proves nothing. Rejects for a caller who is known but not allowed. */
export type TokenCheck = (token: string) => Promise<boolean>;
