package fakegram

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const (
	maxButtonsPerRow = 8
	maxButtons       = 100
	maxCallbackData  = 64
)

// Button is a button under a message.
type Button struct {
	Label string `json:"text"`
	Data  string `json:"callback_data,omitempty"`
	URL   string `json:"url,omitempty"`
}

// readButtons parses reply_markup into rows. Buttons without a label, past the
// 8th of a row or past the 100th in all are dropped silently, as Telegram does.
func readButtons(p Params, rows *[][]Button) *reply {
	var markup struct {
		Keyboard json.RawMessage `json:"inline_keyboard"`
	}
	if refusal := p.decode("reply_markup", &markup); refusal != nil || markup.Keyboard == nil {
		return refusal
	}
	var sent [][]Button
	if json.Unmarshal(markup.Keyboard, &sent) != nil || sent == nil {
		return badRequest(`field "inline_keyboard" must be of type Array`)
	}
	buttonsLeft := maxButtons
	for _, row := range sent {
		if slices.ContainsFunc(row, func(b Button) bool { return b.Data == "" && b.URL == "" }) {
			return badRequest("can't parse inline keyboard button: Text buttons are unallowed in the inline keyboard")
		}
		row = slices.DeleteFunc(row, func(b Button) bool { return b.Label == "" })
		row = row[:min(len(row), maxButtonsPerRow, buttonsLeft)]
		if len(row) > 0 {
			*rows = append(*rows, row)
			buttonsLeft -= len(row)
		}
	}
	return nil
}

func checkButtons(rows [][]Button) *reply {
	size := 0
	for _, b := range slices.Concat(rows...) {
		if len(b.Data) > maxCallbackData {
			return badRequest("BUTTON_DATA_INVALID")
		}
		if problem := urlProblem(b.URL); b.URL != "" && problem != "" {
			return badRequest(fmt.Sprintf("inline keyboard button URL '%s' is invalid: %s", b.URL, problem))
		}
		size += len(b.Label) + len(b.Data) + len(b.URL)
	}
	if size > maxEntityBytes {
		return badRequest("reply markup is too long")
	}
	return nil
}

// urlProblem returns why Telegram would not link to target, or "".
func urlProblem(target string) string {
	if !strings.Contains(target, "://") {
		target = "http://" + target
	}
	u, err := url.Parse(target)
	switch {
	case err != nil:
		return "Wrong HTTP URL"
	case u.Scheme == "tg":
		return ""
	case u.Scheme != "http" && u.Scheme != "https":
		return "Unsupported URL protocol"
	case !strings.Contains(u.Hostname(), "."):
		return "Wrong HTTP URL"
	}
	return ""
}
