# terraform-aws-modules/eks/aws//modules/fargate-profile

resource "aws_eks_fargate_profile" "this" {
  count = try(coalesce(var.create), true) ? 1 : 0

  cluster_name = try(var.cluster_name, null)
  selector     = try(var.selectors, null)
}
