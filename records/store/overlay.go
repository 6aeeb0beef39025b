package store

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// An overlay holds the writes of a batch in memory, sorted by key, until they are
// committed. Unlike bbolt it has a savepoint, so that the writes of one function can be
// rolled back without those of the functions before it.
type overlay struct {
	spaces  map[string]*node // the root of each space's tree
	undoLog []undoEntry      // the puts since the savepoint
	puts    int              // the number of puts, which is at least the number of writes
	bytes   int              // in the keys and values of all puts
}

// A node is a key in a treap, which is a binary search tree that is balanced by giving
// each node a random priority.
type node struct {
	key         string
	edit        edit
	priority    uint32 // no child has a higher one
	left, right *node
}

// An edit is the pending write to one key.
type edit struct {
	active bool   // false if the write was rolled back
	value  []byte // nil for a deletion
}

type undoEntry struct {
	node     *node
	previous edit
}

// put sets a key, or deletes it if value is nil.
func (o *overlay) put(space, key string, value []byte) {
	if o.spaces == nil {
		o.spaces = map[string]*node{}
	}
	root, n := insert(o.spaces[space], key)
	o.spaces[space] = root
	o.undoLog = append(o.undoLog, undoEntry{node: n, previous: n.edit})
	n.edit = edit{active: true, value: value}
	o.puts++
	o.bytes += len(key) + len(value)
}

// insert adds a node for key unless the tree has one. It returns the tree's new root and
// the key's node.
func insert(root *node, key string) (newRoot, n *node) {
	switch {
	case root == nil:
		n = &node{key: key, priority: rand.Uint32()}
		return n, n
	case key > root.key:
		root.right, n = insert(root.right, key)
		if child := root.right; child.priority > root.priority {
			// Rotate left.
			root.right = child.left
			child.left = root
			return child, n
		}
	case key < root.key:
		root.left, n = insert(root.left, key)
		if child := root.left; child.priority > root.priority {
			// Rotate right.
			root.left = child.right
			child.right = root
			return child, n
		}
	default:
		n = root
	}
	return root, n
}

// first returns the first node in the span's direction that has an active edit, or nil.
// In View the overlay is nil, and has no nodes.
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
	case !span.contains(n.key): // past the end of the span
		return n.left.first(span)
	}
	near, far := n.left, n.right
	if span.Reverse {
		near, far = far, near
	}
	if found := near.first(span); found != nil {
		return found
	}
	if n.edit.active {
		return n
	}
	return far.first(span)
}

// setSavepoint keeps the writes so far: rollBackToSavepoint will not undo them.
func (o *overlay) setSavepoint() { o.undoLog = o.undoLog[:0] }

// rollBackToSavepoint undoes the writes since the last setSavepoint.
func (o *overlay) rollBackToSavepoint() {
	for _, entry := range slices.Backward(o.undoLog) {
		entry.node.edit = entry.previous
	}
	o.setSavepoint()
}

// writes returns the active edits, sorted by space and key.
func (o *overlay) writes() []Write {
	writes := make([]Write, 0, o.puts)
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
	if n.edit.active {
		writes = append(writes, Write{Space: space, Key: n.key, Value: n.edit.value})
	}
	return n.right.appendTo(writes, space)
}
