//! Every guess leaves a note, and `--column` replaces it.

use super::*;

/// The first position, and the notes.
#[track_caller]
fn outcome(text: &str, columns: &[&str]) -> ([f64; 3], String) {
    let catalogue = read_with(text, columns).unwrap();
    (positions(&catalogue)[0], catalogue.notes.join("\n"))
}

/// A point at this distance along y, with no note.
fn quietly(distance: f64) -> ([f64; 3], String) {
    ([0.0, distance, 0.0], String::new())
}

#[test]
fn any_column_can_be_given_a_role_and_a_unit() {
    let text = "pl_name,alpha,dec,sy_dist,m\nFirst b,6,0,100,7";
    let columns = ["distance=SY_DIST (pc)", "Name=pl_name", "RA=alpha [h]", "V-Mag=m"];
    assert_eq!(outcome(text, &columns), quietly(100.0));
    let catalogue = read_with(text, &columns).unwrap();
    assert_eq!(catalogue.names.get(0), Some("First b"));
    assert_eq!(catalogue.appearances[0].magnitude, 2.0);

    assert_eq!(outcome("x,y,z\n0,0,5", &["y=z", "z=y"]), quietly(5.0));
    assert_eq!(outcome("x,y,z\n0,5,9", &["z="]), quietly(5.0));
    assert_eq!(outcome("x,y,z,ra,dec,r\n1,2,3,90,0,5", &["distance=r"]), quietly(5.0));
    assert_eq!(outcome("e,n,ra,dec,d\n0,5,1,2,3", &["x=e", "y=n"]).0, [0.0, 5.0, 0.0]);
    assert_eq!(outcome("a 6 0 5\nb 6 0 5", &["ra=2 (h)", "dec=3", "distance=4"]), quietly(5.0));
    let both = ["distance=a (Mpc)", "redshift=b"];
    assert_eq!(outcome("ra,dec,a,b\n90,0,5,1\n90,0,,1", &both), quietly(5.0));
    assert_eq!(outcome("0 5 9 0", &["z=4"]), quietly(5.0));
    assert_eq!(outcome("x,y,z\n0,5,0", &["z=hieght"]).1, "No column is headed \"hieght\"");
    for wrong in ["distance", "size=a", "distance (pc)=a"] {
        assert!(wrong.parse::<RoleChoice>().is_err(), "{wrong}");
    }
}

#[test]
fn of_two_columns_for_a_role_the_note_names_both_and_its_option_works() {
    for (text, taken, option, other) in [
        ("ra,dec,parallax,dist\n90,0,10,0.002", 0.002, "parallax=parallax", 100.0),
        ("ra,dec,dist,z\n90,0,2,0.07", 2.0, "redshift=z", 299.792_458),
        ("ra,dec,cz,redshift\n90,0,70,0.07", 299.792_458, "cz=cz", 1.0),
        ("ra,dec,d,Distance\n90,0,1,2", 2.0, "distance=d", 1.0),
    ] {
        let (position, notes) = outcome(text, &[]);
        assert_eq!(position, quietly(taken).0);
        assert!(notes.contains(&format!("--column \"{option}\"")), "{notes}");
        assert_eq!(outcome(text, &[option]), quietly(other));
    }
    // Only a redshift stands in for a missing distance, since the others have units of their own.
    assert_eq!(read("ra,dec,dist,parallax\n90,0,1,1\n90,0,,1").unwrap().appearances.len(), 1);
}

#[test]
fn a_unit_of_the_wrong_kind_or_an_unknown_one_is_told() {
    let (position, notes) = outcome("RA,Dec,Dist (arcmin),redshift\n90,0,1.5,0.07", &[]);
    assert_eq!(position, quietly(299.792_458).0);
    assert_eq!(notes, "Ignored the column \"Dist (arcmin)\", whose unit is wrong for distance");
    assert!(outcome("ra,dec,dist (km/s)\n90,0,5", &[]).1.contains("whose unit is wrong"));
    assert!(outcome("ra,dec,dist (furlongs)\n90,0,1", &[]).1.contains("its unit is unknown"));
    for unit in ["mm", "ft", "in"] {
        let catalogue = read(format!("x (m),y (m),z (m),radius ({unit})\n0,0,0,50")).unwrap();
        assert_eq!(catalogue.appearances[0].radius, 0.0, "{unit}");
        assert!(catalogue.notes[0].contains("not in the position's unit"), "{unit}");
    }
    for heading in ["dist (Mpc/h)", "dist (h^-1 Mpc)", "dist_mpc_h"] {
        assert_eq!(outcome(&format!("ra,dec,{heading},mag_h\n90,0,5,9"), &[]), quietly(5.0));
    }
    // These roles are not used, so their columns need no note.
    assert_eq!(outcome("x,y,z,d (deg),dist,distance\n0,5,0,1,1,1", &[]), quietly(5.0));
}

#[test]
fn values_that_make_the_default_unlikely_are_told() {
    let text = "ra,dec,dist\n6,0,5\n0.5,0,5\n23.5,0,5\n";
    assert!(outcome(text, &[]).1.contains("--column \"ra=ra (h)\""));
    assert_eq!(outcome(text, &["ra=ra (h)"]), quietly(5.0));
    assert_eq!(outcome(text, &["ra=ra (deg)"]).1, "");
    for degrees in ["24.5", "01:00:00"] {
        assert_eq!(outcome(&format!("{text}{degrees},0,5\n1,0,5"), &[]).1, "");
    }
    let notes = outcome("ra,dec,u,g,r,i,z\n150,2,19.5,18.1,17.4,17.1,16.9", &[]).1;
    assert!(notes.starts_with("Took \"z\" as redshift") && notes.contains("magnitude"), "{notes}");
}

#[test]
fn two_or_three_numeric_columns_that_share_a_stem_are_the_position() {
    for headings in [
        "UMAP_1,UMAP_2,UMAP_3",
        "pos_x,pos_y,pos_z",
        "x_centroid (um),y_centroid (um),z_centroid (um)",
        "V1,V2,V3",
        "Points:0,Points:1,Points:2",
        "coords[0],coords[1],coords[2]",
        "tSNE 1,tSNE 2,tSNE 3",
    ] {
        for delimiter in [",", ";", "\t"] {
            let text = format!("cell,count,{headings}\na b,7,1.5,2.5,3.5\nc,8,4,5,6\n");
            let (positions, notes) = loaded(&text.replace(',', delimiter));
            assert_eq!(positions, [[1.5, 2.5, 3.5], [4.0, 5.0, 6.0]], "{text}");
            assert!(notes.contains("share a stem"), "{notes}");
        }
    }
    for text in [
        "cell,UMAP_2,UMAP_1,cluster\nfirst,2.5,1.5,T\n",
        "cell PC1 PC2\nfirst 1.5 2.5\n",
        "# cell PC1 PC2\nfirst 1.5 2.5\n",
        "Run 3 of 12\n\nn,u1,u2\n,m,m\n--,--,--\n7,1.5,2.5\n",
        "Run 3 of 12\nn u1 u2\n7 1.5 2.5\n",
        "tag1,tag2,u1,u2\na,b,1.5,2.5\n",
    ] {
        assert_eq!(loaded(text).0, [[1.5, 2.5, 0.0]], "{text}");
    }
    assert_eq!(outcome("u1,u2,h\n1,2,3", &["z=h"]).0, [1.0, 2.0, 3.0]);
}

#[test]
fn a_stem_outranks_nothing_that_is_known() {
    assert_eq!(loaded("x,y,v1,v2,v3\n1,2,7,8,9").0, [[1.0, 2.0, 0.0]]);
    assert_eq!(loaded("# e n h err1 err2\n1.5 2 3 8 9").0, [[1.5, 2.0, 3.0]]);
    assert!(refusal("town,pop2020,pop2021\na,1,2").contains("Columns found"));
    assert!(read_with("u1,u2\n1,2", &["x=typo"]).is_err());
}

#[test]
fn of_two_stems_the_first_is_taken_unless_the_other_is_named() {
    let text = "umap1,umap2,tsne1,tsne2\n1,2,3,4";
    let (position, notes) = outcome(text, &[]);
    assert_eq!(position, [1.0, 2.0, 0.0]);
    assert!(notes.contains("Took x=umap1 y=umap2,"), "{notes}");
    assert_eq!(outcome(text, &["x=tsne1", "y=tsne2"]).0, [3.0, 4.0, 0.0]);
}

#[test]
fn longitude_is_x_and_latitude_is_y() {
    for headings in
        ["latitude,longitude", "Lat,Lon", "lat,lng", "Latitude,Long", "Lat (deg N),Lon (deg E)"]
    {
        let text = format!("v1,v2,{headings},z\n7,8,10.5,40.5,300");
        let (position, notes) = outcome(&text, &[]);
        assert_eq!(position, [40.5, 10.5, 0.0], "{headings}");
        assert!(notes.contains("flat map"), "{notes}");
        assert_eq!(outcome(&text, &["z=z"]).0, [40.5, 10.5, 300.0], "{headings}");
    }
    for text in [
        "lon_err,lat_err,lon,lat\n7,8,1,2",
        "lon,lat,pos_x,pos_y\n7,8,1,2",
        "acc_long,acc_lat,u1,u2\n7,8,1,2",
        "# time lat lon\n0.5 2 1",
    ] {
        assert_eq!(outcome(text, &[]).0, [1.0, 2.0, 0.0], "{text}");
    }
    assert!(read("lat_d,lat_m,lon_d,lon_m\n1,2,3,4").is_err());
    assert_eq!(outcome("lat,lon,x,y\n7,8,1,2", &[]).0, [1.0, 2.0, 0.0]);
    assert_eq!(outcome("lat,lon,ra,dec\n7,8,90,0", &[]).0, [0.0, 1.0, 0.0]);
}
