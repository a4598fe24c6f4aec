// Package group sorts items into groups without changing their order, so that reports stay the same from run to run.
package group

// By puts the items with the same key together. The groups come in the order of their first items.
func By[Items ~[]Item, Item any, Key comparable](items Items, keyOf func(Item) Key) []Items {
	var groups []Items
	indexOf := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		index, found := indexOf[key]
		if !found {
			index = len(groups)
			indexOf[key] = index
			groups = append(groups, nil)
		}
		groups[index] = append(groups[index], item)
	}
	return groups
}
