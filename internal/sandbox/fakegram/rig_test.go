package fakegram_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakegram"
)

const (
	forum   int64 = -1001234567890
	group   int64 = -4000000001
	private int64 = 5000000001
)

var person = fakegram.User{ID: private, Name: "A person"}

type obj = map[string]any

// rig is a server with one chat of each kind and no rate limits, in a bubble.
type rig struct {
	*testing.T
	*fakegram.Server
	net sandbox.Network
}

func inRig(t *testing.T, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, Server: fakegram.New(fakegram.Token)}
		r.AddChat(fakegram.Forum(forum))
		r.AddChat(fakegram.Group(group))
		r.AddChat(fakegram.Private(private))
		r.SetLimits(false)
		r.net.Handle("telegram.test", r.Server)
		test(r)
	})
}

// answer is a reply of the Bot API. Its status is 0 if the connection broke.
type answer struct {
	status      int
	Description string
	Result      json.RawMessage
	Parameters  map[string]int64
}

func (r *rig) call(method string, params obj) answer {
	body, _ := json.Marshal(params)
	req, _ := http.NewRequestWithContext(r.Context(), http.MethodPost,
		"https://telegram.test/bot"+fakegram.Token+"/"+method, bytes.NewReader(body))
	req.Header.Set("Content-Type", "application/json")
	resp, err := r.net.RoundTrip(req)
	if err != nil {
		return answer{}
	}
	defer resp.Body.Close()
	a := answer{status: resp.StatusCode}
	_ = json.NewDecoder(resp.Body).Decode(&a) // a 502 is not JSON
	return a
}

// want makes a call and checks its description, which is empty for a success.
func (r *rig) want(description, method string, params obj) answer {
	r.Helper()
	a := r.call(method, params)
	if a.Description != description || (a.status == http.StatusOK) != (description == "") {
		r.Errorf("%s %.100v:\n got %d %q\nwant %q", method, params, a.status, a.Description, description)
	}
	return a
}

// send returns a new message of the bot's, with one button.
func (r *rig) send(chat, topic int64) fakegram.Message {
	r.Helper()
	r.want("", "sendMessage", obj{
		"chat_id": chat, "message_thread_id": topic, "text": "card",
		"reply_markup": keyboard(obj{"text": "Done", "callback_data": "done"}),
	})
	shown := r.Shown(chat)
	return shown[len(shown)-1]
}

func keyboard(row ...obj) obj { return obj{"inline_keyboard": [][]obj{row}} }

// updates returns the ids that a poll which does not wait gives.
func (r *rig) updates(offset int64) []int64 {
	r.Helper()
	var batch []struct {
		ID int64 `json:"update_id"`
	}
	if err := json.Unmarshal(r.want("", "getUpdates", obj{"offset": offset}).Result, &batch); err != nil {
		r.Fatal(err)
	}
	var ids []int64
	for _, u := range batch {
		ids = append(ids, u.ID)
	}
	return ids
}
