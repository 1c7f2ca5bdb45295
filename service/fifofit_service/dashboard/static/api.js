// The service's HTTP API. Paths are relative, so that a proxy may mount it anywhere.

import { useEffect, useState } from "./vendor/preact.min.js";

const TOKEN_KEY = "fifofit-token";
const RETRY_MS = 2000;

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value) => (value ? sessionStorage.setItem(TOKEN_KEY, value) : sessionStorage.removeItem(TOKEN_KEY)),
};

export const jobPath = (id) => `v1/jobs/${encodeURIComponent(id)}`;
export const jobLink = (id) => `#/jobs/${encodeURIComponent(id)}`;

let probe = null;

/** Marks a problem as an outage, and asks until the service is back. That raises the event `recovered`. */
function outage(problem) {
  async function ask() {
    const answer = await request("v1/jobs", { query: { limit: 1 } }).catch((thrown) => thrown);
    probe = answer.outage ? setTimeout(ask, RETRY_MS) : null;
    if (!answer.outage) dispatchEvent(new Event("recovered"));
  }
  probe ??= setTimeout(ask, RETRY_MS);
  return { ...problem, outage: true };
}

/** Returns the response, or throws problem details. A 401 also raises the event `unauthorised`. */
export async function request(path, { query = {}, ...settings } = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const headers = token.get() ? { Authorization: `Bearer ${token.get()}` } : {};
  const url = given.length ? `${path}?${new URLSearchParams(given)}` : path;
  const response = await fetch(url, { headers, ...settings }).catch((error) => {
    if (settings.signal?.aborted) throw error;
    throw outage({ cause: "The service does not answer.", remedy: "Check that it is running." });
  });
  if (response.ok) return response;
  const { status } = response;
  if (status === 401) dispatchEvent(new Event("unauthorised"));
  const problem = { cause: `The service answered ${status}.`, ...(await response.json().catch(() => ({}))), status };
  // A reply without a code is a proxy's.
  throw problem.code === "database-unavailable" || (status > 501 && !problem.code) ? outage(problem) : problem;
}

export const getJson = async (path, settings) => (await request(path, settings)).json();

/** Returns the response as a File, named as the service suggests or else `fallbackName`. */
export async function getFile(path, fallbackName) {
  const response = await request(path);
  const named = /filename="([^"]+)"/.exec(response.headers.get("Content-Disposition") ?? "");
  return new File([await response.blob()], named?.[1] ?? fallbackName);
}

export async function submitJob({ design, name, kind = "size", options = {}, depths }) {
  const body = new FormData();
  const fields = { name, kind, options: JSON.stringify(options), depths: depths && JSON.stringify(depths) };
  for (const [field, value] of Object.entries(fields)) if (value) body.append(field, value);
  body.append("design", design);
  return getJson("v1/jobs", { method: "POST", body });
}

export async function inspectDesign(design, options) {
  const body = new FormData();
  body.append("options", JSON.stringify(options));
  body.append("design", design);
  return getJson("v1/inspections", { method: "POST", body });
}

/**
 * Returns `{value, problem}`, calling `load(previous, signal)` until `pause(value)`, the
 * milliseconds to wait, is null. The last value stays through an outage, and the first call after
 * one has no `previous` to wait on. A hidden tab rests.
 */
export function usePolled(load, pause, keys) {
  const [state, setState] = useState({});
  useEffect(() => {
    const abort = new AbortController();
    let value, problem, timer;
    async function poll() {
      let wait = RETRY_MS;
      if (!value || !document.hidden) {
        try {
          value = await load(problem ? undefined : value, abort.signal);
          problem = undefined;
          wait = pause(value);
        } catch (thrown) {
          problem = thrown;
          if (problem.status === 404) [value, wait] = [undefined, null];
        }
        if (abort.signal.aborted) return;
        setState({ value, problem });
      }
      if (wait != null) timer = setTimeout(poll, wait);
    }
    poll();
    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, keys);
  return state;
}
