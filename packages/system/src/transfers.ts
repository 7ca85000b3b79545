/** The progress of long transfers, for whoever shows it. Nothing between them has to pass it on. */
import { channel } from "node:diagnostics_channel";

export interface Transfer {
  /** Such as "pulling busybox:1.36". */
  readonly what: string;
  readonly doneBytes: number;
  readonly totalBytes: number;
  readonly hasEnded?: boolean;
}

const TRANSFERS = channel("podferry:transfer");
const INTERVAL_MS = 200;

export const reportTransfer = (transfer: Transfer): void => TRANSFERS.publish(transfer);

/** The result stops it. */
export function onTransfer(listener: (transfer: Transfer) => void): () => void {
  const subscriber = (message: unknown): void => listener(message as Transfer);
  TRANSFERS.subscribe(subscriber);
  return () => void TRANSFERS.unsubscribe(subscriber);
}

/** `work` is given a function to count bytes with. */
export async function withTransfer<T>(
  what: string,
  totalBytes: number,
  work: (count: (bytes: number) => void) => Promise<T>,
): Promise<T> {
  let doneBytes = 0;
  const timer = setInterval(() => reportTransfer({ what, doneBytes, totalBytes }), INTERVAL_MS);
  try {
    return await work((bytes) => {
      doneBytes += bytes;
    });
  } finally {
    clearInterval(timer);
    reportTransfer({ what, doneBytes, totalBytes, hasEnded: true });
  }
}
