package setup

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pager/pager/internal/config"
)

// noQuietHours is the answer that removes the setting.
const noQuietHours = "none"

// askTimezone keeps the setting as it is, unless a zone is named.
func (w *wizard) askTimezone(ctx context.Context) error {
	if w.draft.Timezone != nil {
		return nil
	}
	present := w.existing.Timezone.String()
	if w.existing.Timezone == time.Local {
		present = "this machine's, where it is " + time.Now().Format("15:04")
	}
	w.console.print("\nThe time zone is for the times on cards, for \"tomorrow\" and for quiet hours.")
	q := question{prompt: "Time zone, such as Europe/Berlin [" + present + "]", optional: true}
	q.accept = func(answer string) error {
		if answer != "" {
			zone, err := config.ParseTimezone(answer)
			if err != nil {
				return errors.New("that is not a time zone's name, such as Europe/Berlin or UTC")
			}
			answer = zone.String()
			w.console.printOK("It is %s there.", time.Now().In(zone).Format("15:04"))
		}
		w.draft.Timezone = &answer
		return nil
	}
	if err := w.console.ask(ctx, q); err != nil {
		return err
	}
	return w.saveDraft()
}

// askQuietHours is the last question, so its answer needs no saving.
func (w *wizard) askQuietHours(ctx context.Context) error {
	present := noQuietHours
	if w.existing.QuietHours != (config.QuietHours{}) {
		present = w.existing.QuietHours.String()
	}
	w.console.print("\nIn quiet hours, only urgent cards make a sound.")
	q := question{prompt: "Quiet hours, such as 22:00-07:00 [" + present + "]", optional: true}
	q.accept = func(answer string) error {
		switch strings.ToLower(answer) {
		case "":
		case noQuietHours, "no", "off":
			w.quietHours = noQuietHours
		default:
			hours, err := config.ParseQuietHours(answer)
			if err != nil {
				return errors.New("that is not two different times of day, as in 22:00-07:00 or 10pm-7am")
			}
			w.quietHours = hours.String()
			w.console.printOK("The quiet hours are %s.", hours)
		}
		return nil
	}
	return w.console.ask(ctx, q)
}
