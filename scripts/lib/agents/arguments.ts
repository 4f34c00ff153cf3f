/** A list of a client's options, written as running text. */
export const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

/** An option with its value, or nothing if it has none. */
export const option = (flag: string, value: string | undefined): string[] =>
  value ? [flag, value] : [];

export const valueIn = (options: string[], flag: string): string | undefined =>
  options.includes(flag) ? options[options.lastIndexOf(flag) + 1] : undefined;
