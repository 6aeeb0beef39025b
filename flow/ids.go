package flow

import (
	"github.com/pager/pager/records/store"
)

// An idRecord is a row of flow.ids. It says that an [ID] has been used.
type idRecord struct {
	Run string `json:",omitempty"` // the run that the start returned, or "" for an emit
	// Expires is when the row is deleted, unless its run is still kept.
	Expires timestamp
}

func (id ID) startKey(flow string) string { return "s" + lengthPrefixed(flow) + string(id) }
func (id ID) emitKey(event string) string { return "e" + lengthPrefixed(event) + string(id) }

// onceForID calls write and remembers the run that it returns, unless the id under key has
// been used. It then returns the run of the first call.
func (e *Engine) onceForID(tx *store.Tx, key string, write func() (run string, err error)) (string, error) {
	used, err := usedIDs.Get(tx, key)
	if err == nil && used.Run != "" {
		err = checkRunIsKept(tx, used.Run)
	}
	if !isGone(err) {
		return used.Run, err
	}
	run, err := write()
	if err != nil {
		return "", err
	}
	return run, usedIDs.Put(tx, key, idRecord{Run: run, Expires: now().add(e.config.KeepRuns)})
}

// expireIDs deletes up to maxRowsPerTx ids, and reports whether more may be due. The id of
// a run that is still kept gets a later time instead.
func (e *Engine) expireIDs(tx *store.Tx) (more bool, err error) {
	entries, err := scanIndex(tx, idsByExpiry, through(now()), maxRowsPerTx)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		if err := idsByExpiry.Drop(tx, entry); err != nil {
			return false, err
		}
		used, err := usedIDs.Get(tx, entry.Key)
		if err == nil {
			err = checkRunIsKept(tx, used.Run)
		}
		switch {
		case err == nil:
			used.Expires = now().add(e.config.KeepRuns)
			err = usedIDs.Put(tx, entry.Key, used)
		case isGone(err):
			err = usedIDs.Delete(tx, entry.Key)
		}
		if err != nil {
			return false, err
		}
	}
	return len(entries) == maxRowsPerTx, nil
}

// before returns what tells a start or an emit from the others in its step.
func (id ID) before(content []byte) []byte {
	if id == "" {
		return content
	}
	return append([]byte(lengthPrefixed(string(id))), content...)
}
