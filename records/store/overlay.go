package store

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// An overlay holds a batch's writes, in order, until they are committed. It can
// take back those of the latest function, which bbolt itself cannot.
type overlay struct {
	spaces map[string]*node
	undo   []undo
	size   int
}

// A node is a key in a treap: a search tree balanced by random ranks.
type node struct {
	edit
	key         string
	rank        uint32
	left, right *node
}

// An edit that is not set was taken back; one with a nil value is a deletion.
type edit struct {
	set   bool
	value []byte
}

type undo struct {
	node *node
	was  edit
}

func (o *overlay) put(space, key string, value []byte) {
	if o.spaces == nil {
		o.spaces = map[string]*node{}
	}
	root, n := insert(o.spaces[space], key)
	o.spaces[space] = root
	o.undo = append(o.undo, undo{n, n.edit})
	n.edit = edit{true, value}
	o.size++
}

// insert returns the tree's new root and the key's node, added if need be.
func insert(root *node, key string) (newRoot, n *node) {
	switch {
	case root == nil:
		n = &node{key: key, rank: rand.Uint32()}
		return n, n
	case key > root.key:
		root.right, n = insert(root.right, key)
		if child := root.right; child.rank > root.rank {
			root.right, child.left = child.left, root
			return child, n
		}
	case key < root.key:
		root.left, n = insert(root.left, key)
		if child := root.left; child.rank > root.rank {
			root.left, child.right = child.right, root
			return child, n
		}
	default:
		n = root
	}
	return root, n
}

// first returns the first edited key of a span, or nil.
func (o *overlay) first(space string, span Span) *node {
	if o == nil {
		return nil
	}
	return o.spaces[space].first(span)
}

func (n *node) first(span Span) *node {
	switch {
	case n == nil:
		return nil
	case n.key < span.From:
		return n.right.first(span)
	case !span.contains(n.key):
		return n.left.first(span)
	}
	near, far := n.left, n.right
	if span.Reverse {
		near, far = far, near
	}
	if found := near.first(span); found != nil {
		return found
	}
	if n.set {
		return n
	}
	return far.first(span)
}

// keep makes the writes so far safe from revert.
func (o *overlay) keep() { o.undo = o.undo[:0] }

// revert takes back the writes since the last keep.
func (o *overlay) revert() {
	for _, u := range slices.Backward(o.undo) {
		u.node.edit = u.was
	}
	o.keep()
}

func (o *overlay) writes() []Write {
	writes := make([]Write, 0, o.size)
	for _, space := range slices.Sorted(maps.Keys(o.spaces)) {
		writes = o.spaces[space].appendTo(writes, space)
	}
	return writes
}

func (n *node) appendTo(writes []Write, space string) []Write {
	if n == nil {
		return writes
	}
	writes = n.left.appendTo(writes, space)
	if n.set {
		writes = append(writes, Write{space, n.key, n.value})
	}
	return n.right.appendTo(writes, space)
}
