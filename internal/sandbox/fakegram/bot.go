package fakegram

import (
	"cmp"
	"regexp"
	"slices"
	"unicode/utf8"
)

// User is a person, or a bot. Only ID is required.
type User struct {
	ID       int64
	Name     string
	Username string
	Bot      bool
}

func (u User) wire() object {
	o := object{"id": u.ID, "is_bot": u.Bot, "first_name": cmp.Or(u.Name, u.Username, "Someone")}
	setOptional(o, "username", u.Username)
	return o
}

func (s *Server) getMe(Params) *reply {
	me := s.bot.wire()
	me["can_join_groups"] = true
	me["can_read_all_group_messages"] = false
	for _, c := range s.chats {
		setOptional(me, "has_topics_enabled", c.Kind == KindPrivate && c.Topics)
	}
	return success(me)
}

// Command is an entry in the bot's command menu.
type Command struct {
	Name        string `json:"command"`
	Description string `json:"description"`
}

// Commands returns the menu that the bot set last.
func (s *Server) Commands() []Command {
	defer s.lock()()
	return slices.Clone(s.commands)
}

var commandName = regexp.MustCompile(`^[a-z0-9_]{1,32}$`)

func (s *Server) setMyCommands(p Params) *reply {
	var commands []Command
	if refusal := p.decode("commands", &commands); refusal != nil {
		return refusal
	}
	if len(commands) > 100 {
		return badRequest("BOT_COMMANDS_TOO_MUCH")
	}
	for _, c := range commands {
		if !commandName.MatchString(c.Name) {
			return badRequest("BOT_COMMAND_INVALID")
		}
		if n := utf8.RuneCountInString(c.Description); n < 1 || n > 256 {
			return badRequest("BOT_COMMAND_DESCRIPTION_INVALID")
		}
	}
	s.commands = commands
	return success(true)
}
