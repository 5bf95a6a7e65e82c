package ledger

import (
	"testing"

	"tributary/dialect/pgerr"
)

func TestARetirementOutweighsWhatIsPublishedMeanwhile(t *testing.T) {
	operator := func(name, cluster string) Node { return Node{Name: name, Cluster: cluster, Roles: []Role{Operator}} }
	here, away := newSite(t, "here", 1), newSite(t, "away", 2)
	table := here.create("t", "id int4")
	here.publish(Register(operator("a", "north")), Register(operator("b", "north")), Register(operator("c", "south")), Host(table, "north"))
	here.publish(PutDistribution(Distribution{Database: DefaultDatabase, Table: "t", Clusters: []string{"south", "north"}}))
	level(here, away)

	here.publish(RetireNode("a"), RetireCluster("south"))
	moved := operator("a", "north")
	moved.Port = 1
	away.publish(Register(moved), Register(operator("d", "south")), Host(table, "south"))
	level(here, away)
	for _, s := range []*site{here, away} {
		equal(t, s.View().Nodes(), []Node{operator("b", "north")})
		equal(t, s.View().Hosts(table.Generation), []string{"north"})
		d, _ := s.View().Distribution(DefaultDatabase, "t")
		equal(t, d.Clusters, []string{"north"})
		fails(t, s.Publish(Register(moved)), pgerr.ObjectNotInPrerequisiteState, `node "a" was retired`)
		fails(t, s.Publish(Register(operator("e", "south"))), pgerr.ObjectNotInPrerequisiteState, `cluster "south" was retired`)
	}
}
