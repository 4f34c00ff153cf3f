import { $, type Options, type Shell } from 'zx/core';
import { shellQuote } from './text.ts';

/** zx's own quoting needs bash, which would read the user's start-up files. */
export const shell = (options: Partial<Options>): Shell =>
  $({
    shell: '/bin/sh',
    quote: shellQuote,
    prefix: '',
    postfix: '',
    nothrow: true,
    quiet: true,
    ...options,
  });
