let channel: MessageChannel | undefined;
const waiting: (() => void)[] = [];

/** @internal A timer that starts from a message is not slowed to 4 ms, as one that starts from another timer is. */
export function pause(milliseconds: number): Promise<void> {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = () => waiting.shift()?.();
  }
  channel.port2.postMessage(null);
  return new Promise((resolve) => waiting.push(() => setTimeout(resolve, milliseconds)));
}
