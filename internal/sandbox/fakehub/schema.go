package fakehub

import (
	"cmp"
	"strings"
)

func (c *call) queryRoot() object {
	return object{
		"__typename": "Query", "viewer": actorNode(c.token.Login),
		"repository": resolver(c.repositoryNode), "nodes": resolver(c.repositoryNodes),
		"node": resolver(func(args object) (any, error) {
			if p := c.pullByNode(args["id"]); p != nil {
				return c.pullNode(p)
			}
			d, m, err := c.findNode(args["id"])
			switch {
			case err != nil:
				return nil, err
			case m != nil:
				return c.commentNode(d, m), nil
			}
			return c.discussionNode(d), nil
		}),
	}
}

func (c *call) mutationRoot() object {
	return object{
		"__typename": "Mutation", "addDiscussionComment": resolver(c.addDiscussionComment),
		"enqueuePullRequest": resolver(c.enqueuePullRequest),
	}
}

func unresolved(what string, name any) error {
	return &graphError{Type: "NOT_FOUND", Message: "Could not resolve to a " + what + " '" + toString(name) + "'."}
}

// discussionsOf returns the discussions that the caller can see.
func (c *call) discussionsOf(r *Repo) ([]*Discussion, error) {
	if !c.token.grants(Discussions, false) {
		return nil, c.forbidden()
	}
	return ifElse(r.has(Discussions) && c.access(r) >= readAccess, r.discussions, nil), nil
}

// findNode finds a discussion, or a comment and its discussion.
func (c *call) findNode(id any) (*Discussion, *comment, error) {
	for _, r := range c.hub.repos {
		discussions, err := c.discussionsOf(r)
		if err != nil {
			return nil, nil, err
		}
		for _, d := range discussions {
			m := find(d.comments, func(m *comment) bool { return nodeID("DC", m.id) == id })
			if m != nil || d.NodeID() == id {
				return d, m, nil
			}
		}
	}
	return nil, nil, unresolved("node with the global id of", id)
}

func (c *call) repositoryNode(args object) (any, error) {
	name := toString(args["owner"]) + "/" + toString(args["name"])
	r, _ := c.hub.repoByName(name)
	if r == nil || c.access(r) == noAccess {
		return nil, unresolved("Repository with the name", name)
	}
	return c.repoNode(r), nil
}

func (c *call) repoNode(r *Repo) object {
	discussions, refused := c.discussionsOf(r)
	list := func(args object) (any, error) {
		if refused != nil {
			return nil, refused
		}
		states := toString(args["states"])
		return connection(ordered(filter(discussions, func(d *Discussion) bool {
			return args["states"] == nil || strings.Contains(states, ifElse(d.state.Closed, "CLOSED", "OPEN"))
		}), args), args, c.discussionNode)
	}
	one := func(args object) (any, error) {
		if d := find(discussions, func(d *Discussion) bool { return float64(d.number) == args["number"] }); d != nil {
			return c.discussionNode(d), nil
		}
		return nil, cmp.Or(refused, unresolved("Discussion with the number", args["number"]))
	}
	return r.node("Repository", "R").with(object{
		"nameWithOwner": r.fullName(), "isPrivate": r.settings.Private, "hasDiscussionsEnabled": r.has(Discussions),
		"discussions": nonNull(list), "discussion": resolver(one),
	}).with(c.overviewFields(r))
}

func (r *record) node(typeName, kind string) object {
	return object{
		"__typename": typeName, "id": nodeID(kind, r.id), "databaseId": r.id, "createdAt": r.created,
		"updatedAt": r.updated,
	}
}

// actorNode drops the "[bot]" from a bot's login, as GraphQL does.
func actorNode(login string) object {
	if login == "" {
		return nil
	}
	return object{"__typename": ifElse(isBot(login), "Bot", "User"), "login": strings.TrimSuffix(login, "[bot]")}
}

func (c *call) authoredNode(r *Repo, login, body string) object {
	return object{
		"author": actorNode(login), "authorAssociation": r.association(login), "body": body,
		"viewerDidAuthor": lower(login) == lower(c.token.Login),
	}
}

// threadNode lists the replies to a comment; for 0, the top-level comments.
func (c *call) threadNode(d *Discussion, id int64) resolver {
	return func(args object) (any, error) {
		return connection(d.thread(id), args, func(m *comment) object { return c.commentNode(d, m) })
	}
}

// commentByID is the comment with that id, or null for 0.
func (c *call) commentByID(d *Discussion, id int64) object {
	if id == 0 {
		return nil
	}
	return c.commentNode(d, mustFind(d.comments, id))
}

func (c *call) discussionNode(d *Discussion) object {
	s := d.state
	return d.node("Discussion", "D").with(c.authoredNode(d.repo, s.Author, s.Body)).with(object{
		"number": d.number, "title": s.Title, "url": d.htmlURL(), "locked": false, "repository": d.repo.node("Repository", "R"),
		"closed": s.Closed, "closedAt": orNull(d.closedAt), "comments": c.threadNode(d, 0),
		"isAnswered": s.Answer != 0, "answer": c.commentByID(d, s.Answer),
		"answerChosenAt": orNull(d.answeredAt), "answerChosenBy": actorNode(d.answeredBy),
		"category": object{"__typename": "DiscussionCategory", "name": "Q&A", "slug": "q-a", "isAnswerable": true},
		"labels":   resolver(func(args object) (any, error) { return connection(nil, args, d.repo.label) }),
	})
}

func (c *call) commentNode(d *Discussion, m *comment) object {
	return m.node("DiscussionComment", "DC").with(c.authoredNode(d.repo, m.Author, m.Body)).with(object{
		"url": d.commentURL(m.id), "isAnswer": d.state.Answer == m.id,
		"replies": c.threadNode(d, m.id), "replyTo": c.commentByID(d, m.ReplyTo),
	})
}

func (c *call) addDiscussionComment(args object) (any, error) {
	in, _ := args["input"].(map[string]any)
	body, _ := in["body"].(string)
	d, m, err := c.findNode(in["discussionId"])
	why := newComment{Body: body}.validate()
	switch {
	case err != nil || m != nil:
		return nil, cmp.Or(err, unresolved("Discussion node with the global id of", in["discussionId"]))
	case !c.token.grants(Discussions, true) || d.repo.settings.Archived:
		return nil, c.forbidden()
	case why != "":
		return nil, &graphError{Type: "UNPROCESSABLE", Message: why}
	}
	replyTo, err := d.parent(in["replyToId"])
	if err != nil {
		return nil, err
	}
	return object{
		"__typename": "AddDiscussionCommentPayload", "clientMutationId": in["clientMutationId"],
		"comment": c.commentNode(d, d.comment(c.token.Login, body, replyTo)),
	}, nil
}

// parent turns a replyToId into a top-level comment's id, or 0 for null.
func (d *Discussion) parent(id any) (int64, error) {
	m := find(d.comments, func(m *comment) bool { return nodeID("DC", m.id) == id })
	switch {
	case id == nil:
		return 0, nil
	case m == nil:
		return 0, unresolved("node with the global id of", id)
	case m.ReplyTo != 0:
		return 0, &graphError{Type: "UNPROCESSABLE", Message: "Parent comment is already in a thread, cannot reply to it"}
	}
	return m.id, nil
}
