// Keeping one reading up to date, without ever asking for the same view twice at once.

// Returns a function to call with the view that is wanted, its revision, and how to read it. An answer for a view that
// has been left is dropped. After a failure that may pass, the next call asks again.
export function follower(take) {
  let wanted, taken, running;
  return (view, revision, read) => {
    if (view !== wanted) [wanted, taken, running] = [view, null, null];
    if (running || taken === `${revision}`) return running;
    const request = running = read().catch(failure => failure).then(found => {
      if (request !== running) return;
      const mayPass = found instanceof Error && !(found.status < 500);
      [taken, running] = [mayPass ? null : `${revision}`, null];
      return take(found, mayPass);
    });
    return request;
  };
}
