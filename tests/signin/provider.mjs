// The certified OpenID provider `oidc-provider`, with one client and the people of people.json.
// Its own sign-in pages load a font from the internet, so they are replaced by one that takes a name.
import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";

const { library, issuer, port, client } = JSON.parse(readFileSync("settings.json"));
const { default: Provider } = await import(library);
const people = () => JSON.parse(readFileSync("people.json"));

const provider = new Provider(issuer, {
  clients: [client],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: ["for tests"] },
  pkce: { required: () => true },
  features: { devInteractions: { enabled: false } },
  claims: {
    email: ["email", "email_verified"],
    profile: ["preferred_username", "given_name", "family_name", "employee_number"],
    groups: ["groups"],
  },
  findAccount: (context, id) => ({ accountId: id, claims: () => ({ sub: id, ...people()[id] }) }),
  renderError: (context, error) => (context.body = error),
});

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const asked = new URL(request.url, issuer).searchParams;
  if (asked.has("cancel")) return provider.interactionFinished(request, response, { error: "access_denied" });
  if (!asked.has("person")) {
    response.setHeader("Content-Type", "text/html");
    return response.end('<link rel="icon" href="data:,"><form><label>Person <input name="person"></label></form>');
  }
  const accountId = asked.get("person");
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const others = provider.callback();
const answer = (request, response) => (request.url.startsWith("/interaction/") ? interact : others)(request, response);
const tls = { cert: readFileSync("server.crt"), key: readFileSync("server.key") };
(issuer.startsWith("https") ? https.createServer(tls, answer) : http.createServer(answer)).listen(port, "127.0.0.1");
