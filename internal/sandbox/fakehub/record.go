package fakehub

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// record is what most things on GitHub have in common.
type record struct {
	id               int64
	created, updated time.Time
}

func (r *record) base() *record { return r }

// json starts the thing's object; kind is the prefix of its node id.
func (r *record) json(kind string) object {
	return identity(kind, r.id).with(object{"created_at": r.created, "updated_at": r.updated})
}

func (r *record) compare(other *record, field string) int {
	if field == "updated" {
		return cmp.Or(r.updated.Compare(other.updated), cmp.Compare(r.id, other.id))
	}
	return cmp.Compare(r.id, other.id)
}

func identity(kind string, id int64) object {
	return object{"id": id, "node_id": nodeID(kind, id)}
}

func nodeID(kind string, id int64) string { return fmt.Sprintf("%s_kw%x", kind, id) }

// idOfNode is the inverse of [nodeID]. It returns 0 for the node id of another kind of thing.
func idOfNode(kind, node string) int64 {
	id, _ := strconv.ParseInt(strings.TrimPrefix(node, kind+"_kw"), 16, 64)
	return id
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func randomHex(digits int) string {
	b := make([]byte, digits/2)
	rand.Read(b)
	return hex.EncodeToString(b)
}

func newSHA() string { return randomHex(40) }

func newGUID() string {
	s := randomHex(32)
	return s[:8] + "-" + s[8:12] + "-" + s[12:16] + "-" + s[16:20] + "-" + s[20:]
}
