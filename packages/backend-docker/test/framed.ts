/** One frame of the stream that Docker sends for a container without a TTY. */
export function framed(entry, channel = 1) {
  const header = Buffer.of(channel, 0, 0, 0, 0, 0, 0, 0);
  header.writeUInt32BE(entry.length, 4);
  return Buffer.concat([header, Buffer.from(entry)]);
}
