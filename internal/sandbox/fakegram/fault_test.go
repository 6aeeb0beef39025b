package fakegram_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

func TestFaultsSpoilOnlyTheCallsTheyMatch(t *testing.T) {
	inRig(t, func(r *rig) {
		r.Inject(fakegram.Fault{
			Method: "sendMessage", Times: 2, Effect: fakegram.Refuse(400, "no"),
			When: func(p fakegram.Params) bool { return p.Int("chat_id") == group && len(r.Shown(forum)) > 0 },
		})
		for _, chat := range []int64{group, forum, group, forum, group, group} {
			r.call("sendMessage", obj{"chat_id": chat, "text": "x"})
		}
		remove := r.Inject(fakegram.Fault{Effect: fakegram.BadGateway()})
		r.Inject(fakegram.Fault{Effect: fakegram.Flood(time.Second)})
		for _, then := range []func(){func() {}, remove, r.ClearFaults, func() {}} {
			r.call("getMe", nil)
			then()
		}
		var codes []int
		for _, c := range r.Calls() {
			codes = append(codes, c.Code)
		}
		if want := []int{200, 200, 400, 200, 400, 200, 502, 502, 429, 200}; !slices.Equal(codes, want) {
			r.Errorf("codes = %v, want %v", codes, want)
		}
	})
}

func TestLostAnswerStillShowsTheMessage(t *testing.T) {
	inRig(t, func(r *rig) {
		r.Inject(fakegram.Fault{Effect: fakegram.LoseAnswer()})
		if a := r.call("sendMessage", obj{"chat_id": forum, "text": "x"}); a.status != 0 || len(r.Shown(forum)) != 1 {
			r.Errorf("status %d, shown %+v", a.status, r.Shown(forum))
		}
	})
}

func TestWaitingCallsHoldUpNothingElse(t *testing.T) {
	inRig(t, func(r *rig) {
		r.Inject(fakegram.Fault{Method: "getMe", Effect: fakegram.Hang()})
		r.Inject(fakegram.Fault{Method: "sendMessage", Effect: fakegram.After(func(context.Context) { time.Sleep(time.Hour) })})
		go r.call("getMe", nil)
		go r.call("sendMessage", obj{"chat_id": forum, "text": "late"})
		start := time.Now()
		err := r.Wait(r.Context(), func() bool { return len(r.Shown(forum)) == 1 })
		if err != nil || time.Since(start) != time.Hour || r.Calls("getMe")[0].Code != 0 {
			r.Errorf("after %v: %v, calls %+v", time.Since(start), err, r.Calls())
		}
	})
}
