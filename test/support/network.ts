const NEEDED =
  /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(HTTPS|NO)_PROXY|HF_(HUB_.*|ENDPOINT)|npm_config_(registry|cafile))$/i;

/** The variables that a download of packages or of the embedding model needs, and no others. */
export const networkEnv = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => NEEDED.test(name)));
