// Keeps the page up to date, and copies commands. The pages can be read without it.
'use strict';

// update changes node in place to be like wanted, so that focus, selection and scrolling stay where they are.
function update(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return;
  }
  if (node.isEqualNode(wanted)) return;
  for (const name of new Set([...node.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === 'open' || value === node.getAttribute(name)) continue; // What is unfolded is the user's choice.
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  updateChildren(node, wanted);
}

// Children are paired by id, or else in order among those of the same tag.
function updateChildren(parent, wanted) {
  const keyOf = (node) => `${node.nodeName} ${node.id ?? ''}`;
  const spare = Map.groupBy(parent.childNodes, keyOf);
  const children = [...wanted.childNodes].map((child) => {
    const present = spare.get(keyOf(child))?.shift();
    if (present) update(present, child);
    return present ?? child;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  const present = parent.childNodes;
  if (children.every((child, i) => child === present[i])) return;

  const staying = chooseStaying([...present], children);
  let following = null;
  for (const child of children.reverse()) {
    if (!staying.has(child)) parent.insertBefore(child, following);
    following = child;
  }
}

// A node that is moved loses its focus and selection, and the page's scrolling its anchor. So the node that the user is
// at stays, and so do the elements that are in order around it.
function chooseStaying(present, wanted) {
  const holder = (inner) => present.find((node) => node.contains(inner));
  const pinned = holder(document.activeElement) ?? holder(getSelection().anchorNode);
  const place = new Map(present.map((node, i) => [node, i]));
  const candidates = wanted.filter((node) => node === pinned || place.has(node) && node instanceof Element);
  const staying = new Set();
  let [after, before] = [-1, place.get(pinned) ?? Infinity];
  candidates.forEach((node, i) => {
    const at = place.get(node);
    const next = place.get(candidates[i + 1]) ?? Infinity;
    const jumpsAhead = after < next && next < at;
    if (node === pinned) before = Infinity;
    else if (at < after || at > before || jumpsAhead) return;
    staying.add(node);
    after = at;
  });
  return staying;
}

function showConnection(live) {
  document.getElementById('live').hidden = !live || document.getElementById('lost') !== null;
  document.getElementById('stopped').hidden = live;
}

let events;

// A browser has six connections to a server, so a tab that is out of sight gives its own up.
function follow() {
  events?.close();
  if (document.hidden) return;
  const query = new URLSearchParams(location.search);
  query.set('version', document.body.dataset.version);
  events = new EventSource(`${location.pathname}?${query}`);
  events.onopen = () => showConnection(true);
  events.onerror = () => showConnection(false);
  events.onmessage = ({data, lastEventId}) => {
    const wanted = new DOMParser().parseFromString(data, 'text/html').querySelector('main');
    update(document.querySelector('main'), wanted);
    document.body.dataset.version = lastEventId;
    document.title = wanted.dataset.title;
    showConnection(true);
  };
}

document.addEventListener('visibilitychange', follow);
addEventListener('pageshow', follow);
addEventListener('pagehide', () => events?.close());

document.addEventListener('click', async ({target}) => {
  if (!target.matches('.copy')) return;
  const command = target.previousElementSibling;
  let said = 'Copied';
  try {
    await navigator.clipboard.writeText(command.textContent);
  } catch {
    getSelection().selectAllChildren(command);
    said = 'Selected. Copy it with your keyboard.';
  }
  const announcer = document.getElementById('announcer');
  announcer.textContent = said;
  clearTimeout(announcer.timer);
  announcer.timer = setTimeout(() => announcer.replaceChildren(), 2000);
});
