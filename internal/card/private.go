package card

import "github.com/pager/pager/telegram"

// This file has what pager says only in a person's private chat.

// Started answers /start in a private chat that is not the main chat.
const Started telegram.HTML = "👋 pager can now write to you here. /inbox lists what is waiting for you, and /help has the rest."
