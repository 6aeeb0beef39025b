package migrate

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pager/pager/internal/markdown"
)

// This file turns an item's JSON from format 1 into format 2, which has other keys,
// groups the item's fields, and has codes where format 1 had English.

var (
	verbCodes = map[string]string{
		"opened it":                       "opened",
		"reopened it":                     "reopened",
		"marked it ready":                 "marked_ready",
		"reviewed it":                     "reviewed",
		"asked for changes":               "requested_changes",
		"had a review dismissed":          "review_dismissed",
		"dropped it from the merge queue": "dequeued",
		"asked for a review from":         "asked_for_review",
	}
	runResultCodes = map[string]string{
		"is running":      "running",
		"timed out":       "timed_out",
		"could not start": "startup_failure",
		"ended":           "inconclusive",
	}
	dismissalCodes = map[string]string{
		"False positive": "false_positive",
		"Won't fix":      "wont_fix",
		"Used in tests":  "used_in_tests",
		"Revoked":        "revoked",
	}
	// keyCodes is for the keys of the parts of what a card has shown.
	keyCodes = strings.NewReplacer(
		" asked for a review from", " asked_for_review",
		" reviewed it", " reviewed",
		" is asked", " is_asked",
	)
)

// itemToFormat2 converts an item, whether it is in a record or is the input of a flow run.
func itemToFormat2(it object) {
	threadToFormat2(it.child("thread"))
	for _, key := range []string{"newest", "green", "red"} {
		runToFormat2(it.child("workflow").child(key))
	}
	deploymentToFormat2(it.child("deployment"))
	activityToFormat2(it.child("advisory").child("report"))
	it.child("dependency").rename("apart", "variant")
	it.child("dependency").rename("bumps", "pulls")
	stormToFormat2(it.child("storm"))
	it.rename("overtaken", "previous_head")

	it.child("verdict").rename("named", "explicit")
	it.rename("verdict", "routing")

	seenToFormat2(it.child("aside").child("seen"))
	seenToFormat2(it.child("ack").child("seen"))
	it.rename("aside", "snooze")
	it.group("triage", "snooze", "ack")

	choiceToFormat2(it.child("prompt"))
	actionToFormat2(it.child("action"))
	outcomeToFormat2(it.child("outcome"))
	it.rename("queued", "merge_pressed")
	it.group("dialogue", "prompt", "action", "outcome", "merge_pressed")
}

func threadToFormat2(thread object) {
	if thread == nil {
		return
	}
	textsToFormat2(thread)
	for _, activity := range activitiesOf(thread) {
		activityToFormat2(activity)
	}
	timelineToFormat2(thread)
	thread.child("page").child("author").rename("insider", "maintainer")
	thread.rename("page", "header")
	thread.rename("code", "refs")
}

func activitiesOf(thread object) []object {
	all := thread.children("asks")
	for _, key := range []string{"offered", "said", "revived", "answer", "end", "review"} {
		all = append(all, thread.child(key))
	}
	return all
}

// In format 1 each activity held the text that its comment first had, and "edits" held
// the present text of the last few comments that had changed.
const (
	format1Edits   = 5
	format1Deleted = "_(deleted)_"
)

// textsToFormat2 keeps each comment's present text in one place, and drops all others.
func textsToFormat2(thread object) {
	texts, edits := object{}, thread.child("edits")
	// Once "edits" was full, an edit may have been pushed out. No original can then be trusted.
	originalsAreKnown := len(edits) < format1Edits
	for _, activity := range activitiesOf(thread) {
		id, hasID := activity["seq"].(json.Number)
		isComment := hasID && activity.text("node") != ""
		if isComment && originalsAreKnown && activity.text("text") != "" {
			texts[id.String()] = object{"at": activity["at"], "body": excerptOf(activity.text("text"))}
		}
		delete(activity, "text")
	}
	for id := range edits {
		edit := edits.child(id)
		text := object{"at": edit["at"], "changed": true, "body": excerptOf(edit.text("text"))}
		if edit.text("text") == format1Deleted {
			delete(text, "body")
			text["state"] = "deleted"
		}
		texts[id] = text
	}
	delete(thread, "edits")
	thread["texts"] = texts
	header := thread.child("page")
	if text := header.text("text"); text != "" {
		header["text"] = excerptOf(text)
	}
	if header.text("ended") == "deleted" {
		delete(header, "title")
		delete(header, "text")
	}
}

// excerptOf returns what is stored of a text. Format 1 kept its start whole, with any unsubscribe link.
func excerptOf(text string) string { return markdown.ParseComment(text).Excerpt() }

func activityToFormat2(activity object) {
	activity.translate("verb", verbCodes)
	activity.child("by").rename("insider", "maintainer")
}

func runToFormat2(run object) {
	run.translate("result", runResultCodes)
	run.child("actor").rename("insider", "maintainer")
}

func deploymentToFormat2(deployment object) {
	runToFormat2(deployment.child("run"))
	for _, key := range []string{"wait", "request", "end", "decision"} {
		deployment.child(key).rename("how", "state")
	}
}

func stormToFormat2(storm object) {
	for _, group := range storm.children("piles") {
		groupToFormat2(group)
	}
	storm.rename("piles", "groups")
}

// groupToFormat2 is for a storm's group, and for a folded item's place in one.
func groupToFormat2(group object) {
	group.rename("asked", "addressees")
	group.translate("repo", map[string]string{"several repositories": "*"})
}

func seenToFormat2(seen object) {
	parts, _ := seen["parts"].([]any)
	for i, part := range parts {
		parts[i] = keyCodes.Replace(fmt.Sprint(part))
	}
}

// choiceToFormat2 is for anything that holds a button and what was chosen with it.
func choiceToFormat2(press object) {
	if press.text("button") == "dismiss" {
		press.translate("choice", dismissalCodes)
	}
}

func actionToFormat2(action object) {
	choiceToFormat2(action)
	var merged, total int
	if _, err := fmt.Sscanf(action.text("progress"), "%d of %d merged", &merged, &total); err == nil {
		action["progress"] = object{"merged": merged, "total": total}
	} else {
		delete(action, "progress")
	}
}

func outcomeToFormat2(outcome object) {
	if outcome == nil {
		return
	}
	detail := outcome.text("detail")
	if outcome.text("button") == "green" {
		// The sentence may name private repositories, and nothing could hide those from a public chat.
		detail, _, _ = strings.Cut(detail, " (not ")
		if strings.Contains(detail, "#") {
			detail = ""
		}
	}
	setReason(outcome, detail)
	outcome["result"] = "not_done"
	if outcome["ok"] == true {
		outcome["result"] = "done"
	}
	delete(outcome, "ok")
	delete(outcome, "detail")
	seenToFormat2(outcome.child("seen"))
	actionToFormat2(outcome)
	outcome.group("action", "button", "seal", "by", "at", "choice", "text", "root", "progress", "until")
}

// setReason keeps a sentence of format 1 as an error's text. It gets no code of its own,
// because pager's sentences cannot be told from GitHub's.
func setReason(ending object, sentence string) {
	if sentence != "" {
		ending["reason"] = object{"code": "error", "text": sentence}
	}
}

// recordToFormat2 is [itemToFormat2] with the fields that a record adds to its item.
func recordToFormat2(rec object) {
	itemToFormat2(rec)

	card := rec.child("card")
	seenToFormat2(card.child("seen"))
	seenToFormat2(card.child("heard"))
	groupToFormat2(card.child("fold"))
	card.rename("heard", "seen_at_sound")
	card.rename("hushed", "owes_sound")
	card.rename("ruled", "rule_topic")
	card.rename("wanted", "requested")
	card.rename("old", "replaced")

	rec.child("lag").rename("rank", "priority")
	rec.child("lag").rename("parked", "left_to_schedule")
	rec.rename("lag", "pending")

	for _, entry := range rec.children("trail") {
		entry.set("event", historyEventOf(entry.text("text")))
	}
	rec.rename("trail", "history")
}

// historyEventOf classifies a line of history. The line itself is kept.
func historyEventOf(line string) string {
	switch {
	case strings.HasPrefix(line, "a card was sent silently"):
		return "silent_card"
	case strings.HasPrefix(line, "a card was sent"):
		return "card"
	case line == "a notice was sent":
		return "notice"
	case strings.HasPrefix(line, "it came with many others"):
		return "folded"
	default:
		return "signal"
	}
}

func auditEntryToFormat2(entry object) {
	choiceToFormat2(entry)
	if entry.text("button") == "unfold" {
		entry.set("choice", strings.Replace(entry.text("choice"), "several repositories", "*", 1))
	}
	line := entry.text("outcome")
	delete(entry, "outcome")
	reason, notDone := strings.CutPrefix(line, "not done: ")
	switch {
	case line == "done", line == "sent":
		entry.set("result", line)
	case line == "under way":
		entry.set("result", "under_way")
	case strings.HasPrefix(line, "perhaps sent"):
		entry.set("result", "unknown")
		entry.set("reason", object{"code": "maybe_dispatched"})
	case notDone:
		entry.set("result", "not_done")
		setReason(entry, reason)
	default:
		entry.set("result", "done")
		setReason(entry, line)
	}
}
