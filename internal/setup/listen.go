package setup

import (
	"context"
	"sync"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/telegram"
)

// whileListening returns a step that does another, and meanwhile takes the codes that
// teammates send, so that they get their answer at once.
func (w *wizard) whileListening(step func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if isNewGroup := w.draft.Chat < 0 && len(w.draft.Senders) > 0; !isNewGroup {
			return step(ctx)
		}
		w.console.print(`
Teammates who will press buttons can send the same code in the group now:

    /start@%s %s

"pager add-person" adds others later.`, w.bot.Username, w.draft.Code)
		listenCtx, stop := context.WithCancel(ctx)
		var listening sync.WaitGroup
		defer listening.Wait()
		defer stop()
		listening.Go(func() { w.listen(listenCtx) })
		return step(ctx)
	}
}

// listen polls until ctx ends. It has each update handled while the console waits for an
// answer, so that only one goroutine uses the draft.
func (w *wizard) listen(ctx context.Context) {
	handle := func(ctx context.Context, u telegram.Update) error {
		return w.console.whenIdle(ctx, func() error { return w.handleUpdate(ctx, u) })
	}
	for ctx.Err() == nil {
		if w.telegram.Drain(ctx, pollTimeout, handle) != nil { // askTeam polls again, and reports a failure
			_ = backoff.Sleep(ctx, retryPause)
		}
	}
}

// acknowledge tells a teammate that their code has arrived.
func (w *wizard) acknowledge(ctx context.Context, m *telegram.Incoming) {
	w.console.printOK("%q has sent the code.", m.From.Name)
	text := telegram.Format("👋 Your code has arrived, %s. Whoever is setting pager up will be asked for your GitHub login.",
		telegram.Escape(m.From.Name))
	err := w.inChat(func(chat telegram.Chat) error {
		_, err := chat.Send(ctx, telegram.Message{Text: text, Topic: m.Topic, ReplyTo: m.ID, Silent: true})
		return err
	})
	if err != nil {
		w.console.printWarning("They could not be told so (%v).", err)
	}
}
