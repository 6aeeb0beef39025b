package migrate

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/pager/pager/records/store"
)

// failuresToFormat2 replaces the sentences that format 1 stored about failed calls and
// broken hooks with the facts in them.
func failuresToFormat2(tx *store.Tx) error {
	if err := rewriteObjects(tx, "hooks", hookToFormat2); err != nil {
		return err
	}
	if err := rewriteObjects(tx, "repos", func(repo object) { parseCallFailure(repo, "hooks_refusal") }); err != nil {
		return err
	}
	return rewriteObjects(tx, "polls", pollStateToFormat2)
}

func hookToFormat2(hook object) {
	parseCallFailure(hook, "refusal")
	sentence := hook.text("broken")
	if sentence == "" {
		return
	}
	var status string
	var code int
	if _, err := fmt.Sscanf(sentence, "deliveries end in %q (%d)", &status, &code); err != nil {
		// The only other sentence said that something else acknowledges the deliveries.
		status = "OK"
		code = http.StatusOK
	}
	hook.set("broken", object{"status": status, "code": code})
}

func pollStateToFormat2(state object) {
	for _, cursor := range state.children("cursors") {
		for _, retry := range cursor.children("owed") {
			parseCallFailure(retry, "why")
			retry.rename("why", "last_failure")
			retry.set("failures", failuresBehindWait(retry))
			delete(retry, "wait")
		}
	}
}

// failuresBehindWait counts a thread's failures from the delay that format 1 stored. That
// was 30 seconds after the first failure, and doubled with each further one.
func failuresBehindWait(retry object) int {
	number, _ := retry["wait"].(json.Number)
	nanoseconds, _ := number.Int64() // 0 if it is missing
	failures := 1
	for wait := time.Duration(nanoseconds); wait > 30*time.Second; wait /= 2 {
		failures++
	}
	return failures
}

// parseCallFailure turns the text under a key, such as "GitHub answered 403: Forbidden",
// into a status and a message. Any other text becomes a message without a status.
func parseCallFailure(o object, key string) {
	text := o.text(key)
	if text == "" {
		return
	}
	head, message, _ := strings.Cut(text, ": ")
	status, err := strconv.Atoi(strings.TrimPrefix(head, "GitHub answered "))
	if err != nil {
		o.set(key, object{"message": text})
		return
	}
	o.set(key, object{"status": status, "message": message})
}
