package telegram

// MaxText is how many visible characters a message may have.
const MaxText = 4096

// Message is something to show in a chat. Links in it get no preview.
type Message struct {
	Text HTML

	// Plain sends Text without its markup, cut to MaxText: the form to fall
	// back on after ErrFormatting. Nothing in it is a mention or a command.
	Plain bool

	Buttons [][]Button // rows, of at most 8 each; empty rows are left out
	Topic   int64      // 0 is the main view, which a forum calls General
	ReplyTo int64      // a message to reply to; if it is gone, this is sent anyway
	Silent  bool       // no sound
}

// Button is a button under a message. Set either Data or URL.
type Button struct {
	Label string `json:"text"`                    // plain text
	Data  string `json:"callback_data,omitempty"` // at most 64 bytes; comes back in a Press
	URL   string `json:"url,omitempty"`
}

// content returns the parameters that a send and an edit share.
func (m Message) content() params {
	p := params{"link_preview_options": params{"is_disabled": true}}
	if m.Plain {
		// Text that was harmless inside a code tag can be a mention or a command outside it.
		text := breakMentions(clean(m.Text.Visible()))
		// Cutting can turn "/usr/bin" into the command "/us", so leave space to break one more.
		p["text"] = breakMentions(Cut(text, MaxText-1))
	} else {
		p["text"] = string(m.Text)
		p["parse_mode"] = "HTML"
	}
	if k := keyboard(m.Buttons); len(k.Rows) > 0 {
		p["reply_markup"] = k
	}
	return p
}

type wireKeyboard struct {
	Rows [][]Button `json:"inline_keyboard"`
}

func keyboard(rows [][]Button) wireKeyboard {
	k := wireKeyboard{Rows: [][]Button{}} // Telegram refuses null
	for _, row := range rows {
		if len(row) > 0 {
			k.Rows = append(k.Rows, row)
		}
	}
	return k
}
