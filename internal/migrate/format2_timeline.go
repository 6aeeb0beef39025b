package migrate

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Format 1 kept a thread's newest activity of each sort, each under its own key. This file
// makes a timeline of them that gives the same turns, and no others: format 1 did not keep
// enough to tell whether a colleague's comment still waits.

// timelineToFormat2 is for a thread whose activities have been converted.
func timelineToFormat2(thread object) {
	timeline := slices.Concat(conversationOf(thread), requestsOf(thread))
	// Only the time of each maintainer's last activity is known. It must not pass for an answer.
	for login := range thread.child("spoke") {
		entry := thread.child("spoke").child(login)
		if compareStamps(entry, thread.child("answer")) != 0 {
			entry["verb"] = "commented"
			entry["by"] = object{"login": login, "maintainer": true}
			entry["command"] = true
			timeline = append(timeline, entry)
		}
	}
	if dequeued := thread.child("dequeued"); dequeued != nil {
		dequeued["verb"] = "dequeued"
		timeline = append(timeline, dequeued)
	}
	for _, key := range []string{"offered", "said", "revived", "answer", "end", "review", "asks", "spoke", "dequeued"} {
		delete(thread, key)
	}
	slices.SortStableFunc(timeline, func(a, b object) int { return compareStamps(b, a) })
	thread["timeline"] = timeline
}

// conversationOf returns the activities that address nobody in particular.
func conversationOf(thread object) []object {
	answer, review := thread.child("answer"), thread.child("review")
	// These two were answers, and no longer are. What they answered must not wait again.
	answeredWithoutWords := answer.text("verb") == "reopened" || answer.text("verb") == "marked_ready"
	var entries []object
	for _, key := range []string{"offered", "said", "revived"} {
		entry := thread.child(key)
		if !answeredWithoutWords || compareStamps(entry, answer) > 0 {
			entries = append(entries, entry)
		}
	}
	if answer != nil {
		answer["by"] = object{"login": answer.child("by").text("login"), "maintainer": true}
	}
	entries = append(entries, answer, thread.child("end"))
	if compareStamps(review, answer) != 0 {
		review.set("by", object{"maintainer": true}) // format 1 did not say who
		entries = append(entries, review)
	}
	return slices.DeleteFunc(entries, func(entry object) bool { return entry.text("verb") == "" })
}

// requestsOf returns the mentions, assignments, requests for reviews and reviews that wait.
func requestsOf(thread object) []object {
	var entries []object
	for _, request := range thread.children("asks") {
		people, _ := request["to"].([]any)
		answered := slices.ContainsFunc(people, func(person any) bool {
			login, _ := person.(string)
			return compareStamps(thread.child("spoke").child(login), request) > 0
		})
		if answered || request["withdrawn"] == true {
			continue
		}
		name := request.text("name")
		delete(request, "name")
		request["to"] = object{strings.ToLower(name): people}
		switch request.text("verb") {
		case "assigned", "asked_for_review":
			request["target"] = name
		case "reviewed", "approved", "requested_changes":
			delete(request, "to")
			request["owners"] = people
		}
		entries = append(entries, request)
	}
	return entries
}

// compareStamps orders two activities. GitHub's times are all in UTC and in whole seconds,
// so they sort as text.
func compareStamps(a, b object) int {
	seq := func(o object) int64 {
		number, _ := o["seq"].(json.Number)
		n, _ := number.Int64()
		return n
	}
	return cmp.Or(cmp.Compare(a.text("at"), b.text("at")), cmp.Compare(seq(a), seq(b)))
}
