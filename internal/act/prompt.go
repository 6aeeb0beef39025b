package act

import (
	"context"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// Some prompts offer what their item does not hold: a repository's labels, its merge
// methods, or an author's other items. This file adds those.

const (
	// promptHold is how long a card's edit waits for the read, so that one edit is usually enough.
	promptHold = 500 * time.Millisecond
	// promptTimeout bounds the read. It is not tried again, since somebody is waiting for it.
	promptTimeout = 10 * time.Second
)

// PreparePrompt completes an item's new prompt, or starts the run that does. Call it in
// the transaction that has saved the item.
func (a *Actor) PreparePrompt(tx *store.Tx, it item.Item) error {
	prompt := it.Dialogue.Prompt
	switch {
	case prompt.Button == item.Spam && prompt.Choice == "":
		return a.addOtherSpam(tx, it)
	case !prompt.Reading:
		return nil
	}
	if prompt.Button.Merges() && it.Thread != nil {
		// The prompt shows the checks, which can change without a webhook.
		if err := a.Intake.RequestDetails(tx, it.ID); err != nil {
			return err
		}
	}
	a.Records.Hold(it.ID, records.AwaitedChoices, promptHold)
	_, err := a.promptFlow.StartIn(tx, it.ID)
	return err
}

func (a *Actor) addOtherSpam(tx *store.Tx, it item.Item) error {
	others, err := a.Records.BySameAuthor(tx, it)
	if err != nil {
		return err
	}
	return a.Records.Modify(tx, it.ID, records.PriorityPress, func(rec *records.Record) {
		rec.Item = rec.WithOtherSpam(others)
	})
}

// definePromptFlow defines the flow "prompt", whose input is the item's id.
func (a *Actor) definePromptFlow() (err error) {
	spec := flow.Spec[item.ID]{Name: "prompt", Key: func(id item.ID) string { return string(id) }}
	a.promptFlow, err = flow.Define(a.Engine, spec, func(ctx context.Context, id item.ID) (struct{}, error) {
		return struct{}{}, flow.Do(ctx, "read", func(ctx context.Context) error { return a.readForPrompt(ctx, id) })
	})
	return err
}

// readForPrompt reads what an item's prompt waits for, and puts it on the card.
func (a *Actor) readForPrompt(ctx context.Context, id item.ID) error {
	defer a.Records.Release(id, records.AwaitedChoices)
	rec, err := a.Records.Load(id)
	if err != nil {
		return err
	}
	prompt := rec.Dialogue.Prompt
	if prompt == nil || !prompt.Reading {
		return nil
	}

	readCtx, cancel := context.WithTimeout(ctx, promptTimeout)
	defer cancel()
	var labels item.LabelList
	var options item.MergeOptions
	if prompt.Button == item.Label {
		labels = a.readLabels(readCtx, rec.Item)
	} else {
		options = a.readMergeOptions(readCtx, rec.Item)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}

	return a.Records.Update(func(tx *store.Tx) error {
		remembered, err := a.rememberedMergeMethod(tx, rec.Item)
		if err != nil {
			return err
		}
		return a.Records.Modify(tx, id, records.PriorityPress, func(rec *records.Record) {
			switch current := rec.Dialogue.Prompt; {
			case current == nil, current.Button != prompt.Button, current.Seal != prompt.Seal:
				// Another prompt has taken its place, and has a run of its own.
			case prompt.Button == item.Label:
				rec.Item = rec.WithLabels(labels)
			default:
				rec.Item = rec.WithMergeOptions(options, remembered)
			}
		})
	})
}

// readLabels returns the labels of an item's repository, or why they could not be read.
func (a *Actor) readLabels(ctx context.Context, it item.Item) item.LabelList {
	client, err := a.clientFor(it.Dialogue.Prompt.By.ID, it)
	if err != nil {
		return item.LabelList{Failure: toFailure(err).reason}
	}
	names, err := client.Labels(ctx, it.Repo)
	if err != nil {
		return item.LabelList{Failure: toFailure(err).reason}
	}
	return item.LabelList{Names: names}
}
