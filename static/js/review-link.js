// The secret of a personal link stands after the "#", which a browser sends to no server and puts in no Referer.
// This hands it over in a form, and takes it out of the address bar.
{
  const form = document.getElementById("opening");
  const open = () => {
    const secret = location.hash.slice(1);
    if (!secret) return;
    history.replaceState(null, "", location.pathname);
    form.elements.link.value = secret;
    form.hidden = true;
    document.getElementById("being-opened").hidden = false;
    form.submit();
  };
  window.addEventListener("hashchange", open);
  window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  open();
}
